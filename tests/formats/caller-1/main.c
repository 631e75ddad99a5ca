/* Uses all that version 0.1's header documents, on the model in ../model-1. It must always build unchanged. */
#include "model.h"
#include "model.h"
#include "pump.h" /* exported with --prefix pump --precision double */
#include <stdio.h>

#if !defined(kmpsvm_MODEL_H) || KMPSVM_N_INPUTS != PUMP_N_INPUTS || KMPSVM_N_CLASSES != PUMP_N_CLASSES
#error "a macro has changed"
#endif

int main(void)
{
    int (*predict)(const float *) = kmpsvm_predict;
    void (*score)(const float *, float *) = kmpsvm_scores;
    void (*share)(const float *, float *) = kmpsvm_probabilities;
    int (*category)(int, const char *) = kmpsvm_category;
    const char *const *labels = kmpsvm_labels;
    const char *sites[] = {"Malm\303\266", "south", "north", "never seen"};
    const char *seals[] = {"rubber", "ceramic", "rubber", "ceramic"};
    float rows[][KMPSVM_N_INPUTS] = {
        {0, 69.6f, 3.32f, 7153, 0}, {0, 72.5f, 0.97f, 4573, 0}, {0, 65.8f, NAN, 415, 0}, {0, 60, 3, 6000, 0}};

    printf("%d %d %d %d\n", KMPSVM_N_INPUTS, KMPSVM_N_CLASSES, category(1, "north"), category(99, "north"));
    for (int r = 0; r < 4; r++) {
        float *x = rows[r], scores[KMPSVM_N_CLASSES], shares[KMPSVM_N_CLASSES];
        x[0] = (float)category(0, sites[r]);
        x[4] = (float)pump_category(4, seals[r]);
        score(x, scores);
        share(x, shares);
        printf("%g %g %s %f %f %f %f", x[0], x[4], labels[predict(x)], scores[0], scores[1], shares[0], shares[1]);
        pump_scores(x, scores);
        pump_probabilities(x, shares);
        printf(" %s %f %f\n", pump_labels[pump_predict(x)], scores[1], shares[1]);
    }
    return 0;
}
