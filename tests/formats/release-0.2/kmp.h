/* A classifier exported by kmpsvm: 8 vectors, gaussian kernel. C99 or C++. It allocates nothing.
 * Size: 176 bytes of numbers, in float.
 * Precision: on 2,000 made-up rows, scores are within 3.1e-07 of the model's.
 *
 *   int   kmpsvm_predict(const float *x)                    an index into kmpsvm_labels
 *   void  kmpsvm_scores(const float *x, float *out)         a score for each label; the largest wins
 *   int   kmpsvm_unfamiliar(const float *x)                 1 if x is unlike the training rows: do not trust the answer
 *   int   kmpsvm_category(int input, const char *text)      the value to put in x[input], or -1 if never seen
 *
 * x holds KMPSVM_N_INPUTS unscaled values. A gap is NAN. A category is its index below, or any other number if new.
 *
 *   x[0]  "a": number
 *   x[1]  "b": number
 */
#ifndef kmpsvm_MODEL_H
#define kmpsvm_MODEL_H

#include <stdint.h>
#include <math.h>

#define KMPSVM_N_INPUTS 2
#define KMPSVM_N_CLASSES 3

/* An AVR copies constants to its small RAM, unless they are marked for flash and read from there. */
#ifdef __AVR__
#include <avr/pgmspace.h>
#define KMPSVM_FLASH PROGMEM
#define KMPSVM_READ(kind, constant) pgm_read_##kind(&(constant))
#define KMPSVM_TEXT(text) PSTR(text)
#else
#define KMPSVM_FLASH
#define KMPSVM_READ(kind, constant) (constant)
#define KMPSVM_TEXT(text) (text)
#endif

static const char *const kmpsvm_labels[KMPSVM_N_CLASSES] = {
    "high",
    "low",
    "mid",
};

typedef struct { float low; float high; float fill; } kmpsvm_numbers_entry;
static const kmpsvm_numbers_entry kmpsvm_numbers[2] KMPSVM_FLASH =
    {{-1e+38f, 1e+38f, -0.0035355338f}, {-1e+38f, 1e+38f, 0.024748737f}};
typedef struct { float start; float level; float slope; } kmpsvm_segments_entry;
static const kmpsvm_segments_entry kmpsvm_segments[2] KMPSVM_FLASH = {{0.0f, 0.0f, 0.70710677f}, {0.0f, 0.0f, 0.70710677f}};
static const float kmpsvm_centres[2][8] KMPSVM_FLASH = {
    {1.0535891f, -0.4596194f, -1.2940054f, -2.0506096f, -0.834386f, 1.1525841f, 0.6151829f, 0.71417785f},
    {-0.44547728f, 1.2586501f, -1.2657211f, 1.0677313f, -0.9616652f, -0.18384777f, -0.52325904f, 1.1101576f}
};
static const float kmpsvm_weights[8][2] KMPSVM_FLASH = {
    {-1.3555745f, 0.0f},
    {0.90532863f, 0.0f},
    {-1.2464733f, 0.0f},
    {0.87606484f, 0.0f},
    {0.0f, 1.4478008f},
    {0.0f, -2.0044224f},
    {0.0f, 1.1247826f},
    {0.0f, -0.6177899f}
};

/* Gaps are found by their bits, so that -ffast-math cannot assume that there are none. */
static inline uint32_t kmpsvm_magnitude(float value)
{
    union { float real; uint32_t bits; } both;
    both.real = value;
    return both.bits & 0x7FFFFFFF;
}
static inline int kmpsvm_is_finite(float value) { return kmpsvm_magnitude(value) < 0x7F800000; }
static inline int kmpsvm_is_infinite(float value) { return kmpsvm_magnitude(value) == 0x7F800000; }

static inline float kmpsvm_read(const float *constant)
{
    return KMPSVM_READ(float, *constant);
}

/* What the kernel sees of the j-th number in use: its reading scaled and clipped. */
static inline float kmpsvm_position(unsigned j, float given)
{
    const float reading = given;
    const float low = kmpsvm_read(&kmpsvm_numbers[j].low), high = kmpsvm_read(&kmpsvm_numbers[j].high);
    if (!kmpsvm_is_finite(given))
        return kmpsvm_read(&kmpsvm_numbers[j].fill);
    const kmpsvm_segments_entry *const segment = kmpsvm_segments + j;
    const float rise = (reading - kmpsvm_read(&segment->start)) * kmpsvm_read(&segment->slope);
    const float position = kmpsvm_read(&segment->level) + rise;
    return position < low ? low : position > high ? high : position;
}

/* The kernel's sum over the inputs, for `count` vectors from `first`. Taking a few at a time keeps the stack small. */
static inline void kmpsvm_measure(const float *x, unsigned first, unsigned count, float *sums)
{
    for (unsigned v = 0; v < count; v++)
        sums[v] = 0;
    for (unsigned j = 0; j < 2; j++) {
        const float position = kmpsvm_position(j, x[j]);
        const float *const centres = kmpsvm_centres[j] + first;
        for (unsigned v = 0; v < count; v++) {
            const float difference = position - kmpsvm_read(&centres[v]);
            sums[v] += difference * difference;
        }
    }
}

/* With no bias, an output's sign counts however tiny it is. So each is summed relative to its nearest vector. */
static inline void kmpsvm_evaluate(const float *x, float *outputs)
{
    float nearest[2];
    for (unsigned k = 0; k < 2; k++) {
        outputs[k] = 0;
        nearest[k] = 745;
    }
    for (unsigned first = 0; first < 8; first += 8) {
        const unsigned count = 8;
        float sums[8];
        kmpsvm_measure(x, first, count, sums);
        for (unsigned v = 0; v < count; v++)
            for (unsigned k = 0; k < 2; k++) {
                const float weight = kmpsvm_read(&kmpsvm_weights[first + v][k]);
                if (weight == 0 || sums[v] >= 745)
                    continue;
                if (sums[v] < nearest[k]) {
                    outputs[k] = outputs[k] * expf(sums[v] - nearest[k]) + weight;
                    nearest[k] = sums[v];
                } else {
                    outputs[k] += expf(nearest[k] - sums[v]) * weight;
                }
            }
    }
    for (unsigned k = 0; k < 2; k++)
        outputs[k] *= expf(nearest[k] < 50 ? -nearest[k] : -50);
}

static inline int kmpsvm_decide(const float *outputs)
{
    /* A chain: each output accepts one class, or passes the row on. */
    if (outputs[0] > 0) return 2;
    if (outputs[1] > 0) return 0;
    return 1;
}

static inline int kmpsvm_predict(const float *x)
{
    float outputs[2];
    (void)kmpsvm_labels;
    kmpsvm_evaluate(x, outputs);
    return kmpsvm_decide(outputs);
}

static inline void kmpsvm_scores(const float *x, float *out)
{
    float outputs[2];
    kmpsvm_evaluate(x, outputs);
    /* The least margin by which the row reaches a class's place in the chain and is accepted there. */
    float reaches = 3.4e38f, accepts;
    accepts = (float)outputs[0];
    out[2] = accepts < reaches ? accepts : reaches;
    reaches = -accepts < reaches ? -accepts : reaches;
    accepts = (float)outputs[1];
    out[0] = accepts < reaches ? accepts : reaches;
    reaches = -accepts < reaches ? -accepts : reaches;
    out[1] = reaches;
}

static inline int kmpsvm_unfamiliar(const float *x)
{
    for (unsigned j = 0; j < 2; j++) {
        const float reading = x[j];
        if (!kmpsvm_is_finite(reading)) {
            if (kmpsvm_is_infinite(reading)) return 1;
        }
    }
    return 0;
}

static inline int kmpsvm_is_text(const char *text, const char *known)
{
    while (*text && *text == (char)KMPSVM_READ(byte, *known)) {
        text++;
        known++;
    }
    return *text == (char)KMPSVM_READ(byte, *known);
}

static inline int kmpsvm_category(int input, const char *text)
{
    (void)input;
    (void)text;
    return -1;
}

#endif
