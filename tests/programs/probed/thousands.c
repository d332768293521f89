// 2,000 functions, each called once.
#include "probed.h"

// clang-format off
#define TEN(f, n) f(n##0) f(n##1) f(n##2) f(n##3) f(n##4) f(n##5) f(n##6) f(n##7) f(n##8) f(n##9)
#define HUNDRED(f, n) TEN(f, n##0) TEN(f, n##1) TEN(f, n##2) TEN(f, n##3) TEN(f, n##4) \
                      TEN(f, n##5) TEN(f, n##6) TEN(f, n##7) TEN(f, n##8) TEN(f, n##9)
#define THOUSAND(f, n) HUNDRED(f, n##0) HUNDRED(f, n##1) HUNDRED(f, n##2) HUNDRED(f, n##3) \
                       HUNDRED(f, n##4) HUNDRED(f, n##5) HUNDRED(f, n##6) HUNDRED(f, n##7) \
                       HUNDRED(f, n##8) HUNDRED(f, n##9)
#define DEFINE(n) PROBED int step_##n(void) { return n; }
#define CALL(n) USE(step_##n());

THOUSAND(DEFINE, 1) THOUSAND(DEFINE, 2)

int main(void) { THOUSAND(CALL, 1) THOUSAND(CALL, 2) }
// clang-format on
