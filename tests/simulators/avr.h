/* The serial port and a cycle counter on an ATmega328P. */
#include <avr/interrupt.h>
#include <avr/pgmspace.h>
static volatile uint16_t wraps;
ISR(TIMER1_OVF_vect) { wraps++; }
static void put(char c) { UCSR0B = 1 << TXEN0; while (!(UCSR0A & 1 << UDRE0)) {} UDR0 = c; }
static void start(void) { wraps = 0; TCCR1B = 1; TCNT1 = 0; TIFR1 = TIMSK1 = 1; sei(); }
static uint32_t stop(void) {
    cli();
    const uint16_t low = TCNT1;
    return (uint32_t)(wraps + ((TIFR1 & 1) && low < 0x8000)) << 16 | low;
}
static void leave(void) { SMCR = 1; __asm__ volatile("cli\nsleep"); }
static char *stack_pointer(void) { return (char *)SP + 1; }
