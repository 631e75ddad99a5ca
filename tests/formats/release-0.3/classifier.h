/* A classifier exported by kmpsvm: 3 vectors, gaussian kernel. C99 or C++. It allocates nothing.
 * Size: 144 bytes of numbers, in float.
 * Precision: on 2,000 made-up rows, scores are within 2.0e-05 of the model's.
 *
 *   int   kmpsvm_predict(const float *x)                    an index into kmpsvm_labels
 *   void  kmpsvm_scores(const float *x, float *out)         a score for each label; the largest wins
 *   void  kmpsvm_probabilities(const float *x, float *out)  a probability for each label
 *   int   kmpsvm_unfamiliar(const float *x)                 1 if unlike the training data: do not trust the answer
 *   int   kmpsvm_category(int input, const char *text)      the value to put in x[input], or -1 if never seen
 *
 * x holds KMPSVM_N_INPUTS unscaled values. A gap is NAN. A category is its index below, or any other number if new.
 *
 *   x[0]  "salary": number
 *   x[1]  "b": number
 *   x[2]  "diagnosis": category
 *           0 = "MARKEDflu"
 *           1 = "MARKEDgout"
 */
/* kmpsvm checksum d0dade2edbc34824: once this file is edited, export needs --force to replace it. */
#ifndef kmpsvm_MODEL_H
#define kmpsvm_MODEL_H

#include <stdint.h>
#include <math.h>

#define KMPSVM_N_INPUTS 3
#define KMPSVM_N_CLASSES 2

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
    "ill",
    "well",
};

typedef struct { float low; float high; float fill; } kmpsvm_numbers_entry;
static const kmpsvm_numbers_entry kmpsvm_numbers[2] KMPSVM_FLASH =
    {{-0.2844813f, 0.3059965f, 0.009635948f}, {-0.48343393f, 0.41275543f, -0.00052225485f}};
typedef struct { float start; float level; float slope; } kmpsvm_segments_entry;
static const kmpsvm_segments_entry kmpsvm_segments[2] KMPSVM_FLASH =
    {{47531.074f, 1.5154482e-08f, 1.1638643e-05f}, {0.06875f, 2.0752544e-10f, 0.13926797f}};
typedef struct { uint16_t levels; uint16_t fill; } kmpsvm_categories_entry;
static const kmpsvm_categories_entry kmpsvm_categories[1] KMPSVM_FLASH = {{2, 1}};
typedef struct { float least; float most; } kmpsvm_bounds_entry;
static const kmpsvm_bounds_entry kmpsvm_bounds[2] KMPSVM_FLASH = {{10404.6875f, 86506.06f}, {-5.01125f, 4.64125f}};
static const float kmpsvm_centres[5][3] KMPSVM_FLASH = {
    {-0.05841013f, 0.051002074f, 0.048303533f},
    {0.15996227f, -0.20734143f, 0.3472644f},
    {0.053389788f, 0.18465193f, 0.026602872f},
    {0.1653931f, 0.06456084f, 0.11473603f},
    {0.10939144f, 0.124606386f, 0.07066945f}
};
static const float kmpsvm_weights[3][1] KMPSVM_FLASH = {
    {-76.464676f},
    {100.84626f},
    {-15.564769f}
};
static const float kmpsvm_biases[1] KMPSVM_FLASH = {-7.457405f};

/* Gaps are found by their bits, so that -ffast-math cannot assume that there are none. */
static inline uint32_t kmpsvm_magnitude(float value)
{
    union { float real; uint32_t bits; } both;
    both.real = value;
    return both.bits & 0x7FFFFFFF;
}
static inline int kmpsvm_is_finite(float value) { return kmpsvm_magnitude(value) < 0x7F800000; }
static inline int kmpsvm_is_infinite(float value) { return kmpsvm_magnitude(value) == 0x7F800000; }

static inline int kmpsvm_is_gap(unsigned j, float reading)
{
    (void)j;
    return !kmpsvm_is_finite(reading);
}

static inline float kmpsvm_read(const float *constant)
{
    return KMPSVM_READ(float, *constant);
}

/* What the kernel sees of the j-th number in use: its reading scaled and clipped. */
static inline float kmpsvm_position(unsigned j, float given)
{
    const float reading = given;
    const float low = kmpsvm_read(&kmpsvm_numbers[j].low), high = kmpsvm_read(&kmpsvm_numbers[j].high);
    if (kmpsvm_is_gap(j, given))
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
    /* A category has a row of sums for each level, and a last one for any that was never seen. */
    for (unsigned j = 2, row = 2; j < 3; j++) {
        const float reading = x[j];
        const unsigned levels = KMPSVM_READ(word, kmpsvm_categories[j - 2].levels);
        unsigned level = KMPSVM_READ(word, kmpsvm_categories[j - 2].fill);
        if (kmpsvm_is_finite(reading))
            level = reading >= 0 && reading < (float)levels ? (unsigned)reading : levels;
        for (unsigned v = 0; v < count; v++)
            sums[v] += kmpsvm_read(&kmpsvm_centres[row + level][first + v]);
        row += levels + 1;
    }
}

static inline void kmpsvm_evaluate(const float *x, float *outputs)
{
    for (unsigned k = 0; k < 1; k++)
        outputs[k] = 0;
    for (unsigned first = 0; first < 3; first += 3) {
        const unsigned count = 3;
        float sums[3];
        kmpsvm_measure(x, first, count, sums);
        for (unsigned v = 0; v < count; v++) {
            const float kernel = expf(-sums[v]);
            for (unsigned k = 0; k < 1; k++)
                outputs[k] += kernel * kmpsvm_read(&kmpsvm_weights[first + v][k]);
        }
    }
    for (unsigned k = 0; k < 1; k++)
        outputs[k] += kmpsvm_read(&kmpsvm_biases[k]);
}

static inline int kmpsvm_decide(const float *outputs)
{
    return outputs[0] > 0;
}

static inline int kmpsvm_predict(const float *x)
{
    float outputs[1];
    kmpsvm_evaluate(x, outputs);
    return kmpsvm_decide(outputs);
}

static inline void kmpsvm_scores(const float *x, float *out)
{
    float outputs[1];
    (void)kmpsvm_labels;
    kmpsvm_evaluate(x, outputs);
    out[0] = 0;
    out[1] = (float)outputs[0];
}

static inline void kmpsvm_probabilities(const float *x, float *out)
{
    float largest, total = 0;
    kmpsvm_scores(x, out);
    largest = out[0];
    for (int k = 1; k < KMPSVM_N_CLASSES; k++)
        largest = out[k] > largest ? out[k] : largest;
    for (int k = 0; k < KMPSVM_N_CLASSES; k++)
        total += out[k] = expf(out[k] - largest);
    for (int k = 0; k < KMPSVM_N_CLASSES; k++)
        out[k] /= total;
}

static inline int kmpsvm_unfamiliar(const float *x)
{
    for (unsigned j = 0; j < 3; j++) {
        const float reading = x[j];
        if (kmpsvm_is_gap(j, reading)) {
            return 1; /* Training had no gaps. */
        }
        if (j < 2 && reading < KMPSVM_READ(float, kmpsvm_bounds[j].least)) return 1;
        if (j < 2 && reading > KMPSVM_READ(float, kmpsvm_bounds[j].most)) return 1;
        if (j >= 2 && (reading < 0 || reading >= (float)KMPSVM_READ(word, kmpsvm_categories[j - 2].levels))) return 1;
    }
    for (unsigned first = 0; first < 3; first += 3) {
        const unsigned count = 3;
        float sums[3];
        kmpsvm_measure(x, first, count, sums);
        for (unsigned v = 0; v < count; v++)
            if (sums[v] <= 0.2841096f) return 0;
    }
    return 1;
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
    if (input == 2) {
        if (kmpsvm_is_text(text, KMPSVM_TEXT("MARKEDflu"))) return 0;
        if (kmpsvm_is_text(text, KMPSVM_TEXT("MARKEDgout"))) return 1;
    }
    (void)input;
    (void)text;
    return -1;
}

#endif
