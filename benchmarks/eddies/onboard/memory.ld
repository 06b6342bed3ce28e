/* Only as much of the MPS2-AN386 board's memory as a small microcontroller has. */
MEMORY {
    FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
    RAM (rw) : ORIGIN = 0x20000000, LENGTH = 128K
}
ENTRY(reset)
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) *(.ARM.exidx*) . = ALIGN(8); } > FLASH
    .data : { data_start = .; *(.data*) . = ALIGN(8); data_end = .; } > RAM AT > FLASH
    .bss : { *(.bss*) *(COMMON) . = ALIGN(8); bss_end = .; } > RAM
    data_image = LOADADDR(.data);
    flash_end = data_image + SIZEOF(.data);
    ram_start = ORIGIN(RAM);
    stack_top = ORIGIN(RAM) + LENGTH(RAM);
}
