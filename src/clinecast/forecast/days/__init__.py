"""What a Record's daily values add to any forecaster's answer."""
