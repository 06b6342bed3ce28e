// Reads the numbers that charts/packing.py wrote.
"use strict";

const MISSING = -32768;

async function unpacked(base64) {
  if (base64 === null) return null;
  const bytes = Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  const chunks = [];
  for (const reader = stream.getReader(); ; ) {
    const { done, value } = await reader.read();
    if (done) return new Int16Array(await new Blob(chunks).arrayBuffer());
    chunks.push(value);
  }
}
