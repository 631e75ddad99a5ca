/* Prints the answer, the timer's ticks and the depth of the stack for each row. */
#include <math.h>
#include <stdint.h>
#ifdef __AVR__
#include "avr.h"
#else
#include "arm.h"
#endif
#include "rows.h"

extern volatile char _end[];
int32_t answer(const INPUT *x);
static INPUT x[sizeof rows[0] / sizeof rows[0][0]];
static void put_hex(uint32_t n) {
    for (int shift = 28; shift >= 0; shift -= 4) put((n >> shift & 15) + ((n >> shift & 15) < 10 ? '0' : 'a' - 10));
    put(' ');
}
int main(void) {
    for (unsigned i = 0; i < sizeof rows / sizeof x; i++) {
        volatile char *p, *top = stack_pointer();
        memcpy_P(x, rows[i], sizeof x);
        for (p = _end; p < top; p++) *p = 0x5A; /* What is overwritten shows the depth of the stack. */
        start();
        const int32_t given = answer(x);
        const uint32_t ticks = stop();
        for (p = _end; p < top && *p == 0x5A; p++) {}
        put('='); put_hex(given); put_hex(ticks); put_hex(top - p); put('\n');
    }
    leave();
}
