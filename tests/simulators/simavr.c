/* Runs an Uno's program. The simavr command opens a debugger's port when a program crashes; its library does not. */
void *avr_make_mcu_by_name(const char *), avr_load_firmware(void *, void *);
int elf_read_firmware(const char *, void *), avr_init(void *), avr_run(void *);
static long firmware[1 << 16]; /* Ample room for an elf_firmware_t. */
int main(int argc, char **argv) {
    void *avr = avr_make_mcu_by_name("atmega328p");
    if (argc < 2 || elf_read_firmware(argv[1], firmware) || avr_init(avr)) return 1;
    avr_load_firmware(avr, firmware);
    for (long step = 0; step < 500000000; step++)
        if (avr_run(avr) >= 6) return 0; /* Done or crashed. */
    return 1;
}
