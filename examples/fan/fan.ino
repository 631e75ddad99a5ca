// Watches a fan through three analogue sensors, and prints ten readings a second.
// On its own, it records the logs to train on. With fan_model.h beside it, it also says what state the fan is in:
//
//     kmpsvm export fan.json -o fan_model.h --prefix fan --precision int8 --self-test

#if __has_include("fan_model.h")
#include "fan_model.h"
#endif

const int N_SENSORS = 3;
const uint8_t PINS[N_SENSORS] = {A0, A1, A2};
const char *const NAMES[N_SENSORS] = {"current", "vibration", "airflow"};

void setup()
{
    Serial.begin(115200);
#ifdef FAN_N_INPUTS
    static_assert(FAN_N_INPUTS == N_SENSORS, "the model was fitted to other sensors");
    Serial.println(fan_self_test_q() == 0 ? "self-test passed" : "SELF-TEST FAILED");
#endif
}

void loop()
{
    // These are whole numbers, so the multipliers that fan_model.h lists are all 1.
    int16_t x[N_SENSORS];
    for (int j = 0; j < N_SENSORS; j++) {
        x[j] = analogRead(PINS[j]);
        Serial.print(j ? "," : "");
        Serial.print(NAMES[j]);
        Serial.print(':');
        Serial.print(x[j]);
    }
#ifdef FAN_N_INPUTS
    Serial.print(' ');
    Serial.print(fan_unfamiliar_q(x) ? "unfamiliar" : fan_labels[fan_predict_q(x)]);
#endif
    Serial.println();
    delay(100);
}
