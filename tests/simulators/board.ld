/* A Cortex-M with the micro:bit's memory, which the larger board has too. */
MEMORY { FLASH : ORIGIN = 0, LENGTH = 256K  RAM : ORIGIN = 0x20000000, LENGTH = 16K }
ENTRY(reset)
SECTIONS {
    .text : { KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH
    .data : ALIGN(8) { _data = .; *(.data*) . = ALIGN(8); _bss = .; } > RAM AT > FLASH
    .bss : { *(.bss*) *(COMMON) _end = .; } > RAM
    _load = LOADADDR(.data); _top = ORIGIN(RAM) + LENGTH(RAM);
}
