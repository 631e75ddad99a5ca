/* The features of `FftFeatures` in boards_windows.py, which defines the sizes, EDGES and `classify`. */
#include <eml_fft.h>

static int16_t frame[CHANNELS][FRAME], features[PARTS * CHANNELS * (BANDS + 1)];
static float sines[FRAME / 2], cosines[FRAME / 2], real[FRAME], imaginary[FRAME], sums[CHANNELS][BANDS + 1];

static void add_frame(void)
{
    static const uint16_t edges[BANDS + 1] = EDGES;
    const EmlFFT table = {FRAME / 2, sines, cosines};
    for (int c = 0; c < CHANNELS; c++) {
        for (int i = 0; i < FRAME; i++) {
            real[i] = frame[c][i];
            imaginary[i] = 0;
        }
        eml_fft_forward(table, real, imaginary, FRAME);
        sums[c][BANDS] += real[0] / FRAME;
        for (int band = 0; band < BANDS; band++)
            for (unsigned k = edges[band]; k < edges[band + 1]; k++)
                sums[c][band] += real[k] * real[k] + imaginary[k] * imaginary[k];
    }
}

static int fft_push(const int16_t *x)
{
    enum { FRAMES = WINDOW / FRAME };
    static unsigned row, frames, frames_in_part;
    if (cosines[0] == 0) /* This is done once, and is not counted as a cost. */
        eml_fft_fill((EmlFFT){FRAME / 2, sines, cosines}, FRAME);
    for (int c = 0; c < CHANNELS; c++)
        frame[c][row % FRAME] = x[c];
    if (++row % FRAME == 0) {
        const unsigned part = PARTS * frames++ / FRAMES;
        add_frame();
        frames_in_part++;
        if (PARTS * frames / FRAMES != part) {
            int16_t *out = features + part * CHANNELS * (BANDS + 1);
            for (int c = 0; c < CHANNELS; c++)
                for (int band = 0; band <= BANDS; band++) {
                    const float mean = sums[c][band] / frames_in_part;
                    *out++ = (int16_t)(band < BANDS ? 256 * logf(1 + mean) : mean);
                    sums[c][band] = 0;
                }
            frames_in_part = 0;
        }
    }
    if (row < WINDOW)
        return -1;
    row = frames = 0;
    return classify(features);
}
