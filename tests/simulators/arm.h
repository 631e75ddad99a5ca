/* Start-up code, output by semihosting and a timer on a Cortex-M. */
#define PROGMEM
#define memcpy_P(to, from, n) for (unsigned b = 0; b < n; b++) ((volatile char *)to)[b] = ((const char *)from)[b]
#define SYSTICK ((volatile uint32_t *)0xE000E010)
extern volatile char _load[], _data[], _bss[], _end[], _top[];
static volatile uint32_t wraps;
int main(void);
static void host(int call, const void *argument) {
    register int r0 __asm__("r0") = call;
    register const void *r1 __asm__("r1") = argument;
    __asm__ volatile("bkpt 0xab" : "+r"(r0) : "r"(r1) : "memory");
}
static void put(char c) { host(3, &c); }
static void start(void) { wraps = 0; SYSTICK[1] = 0xFFFFFF; SYSTICK[2] = 0; SYSTICK[0] = 7; }
static uint32_t stop(void) { SYSTICK[0] = 6; return wraps << 24 | (-SYSTICK[2] & 0xFFFFFF); }
static void tick(void) { wraps++; }
static void leave(void) { host(0x18, (void *)0x20026); }
static char *stack_pointer(void) { char *sp; __asm__ volatile("mov %0, sp" : "=r"(sp)); return sp; }
void reset(void) {
#ifdef __ARM_FP
    *(volatile uint32_t *)0xE000ED88 |= 0xF << 20;
    __asm__ volatile("dsb\nisb");
#endif
    for (volatile char *p = _data; p < _end; p++) *p = p < _bss ? _load[p - _data] : 0;
    main();
}
__attribute__((used, section(".vectors"))) static void (*const vectors[16])(void) = {
    __extension__(void (*)(void))_top, reset, leave, leave, [15] = tick};
