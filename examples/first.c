/* A first program in C: a dot, an update in place, and a failure. */
#include <stdio.h>
#include <warpfold/warpfold.h>

int main() {
  float a[] = {1e30F, 1, -1e30F};
  float b[] = {1, 1, 1};
  float dot = 0;
  const wf_operand pair[] = {wf_vector(a, 3, WF_FLOAT32), wf_vector(b, 3, WF_FLOAT32)};
  const wf_operand tripled[] = {pair[1], wf_integer(3)};
  if (wf_run("dot", pair, 2, wf_scalar(&dot, WF_FLOAT32), nullptr) != WF_OK ||
      wf_run("multiply", tripled, 2, pair[1], nullptr) != WF_OK) {
    puts(wf_message());
    return 1;
  }
  printf("%g %g\n", dot, b[0]); /* 1, where a float loop gives 0; and 3 */

  const wf_operand nothing = wf_vector(a, 0, WF_FLOAT32);
  if (wf_run("min", &nothing, 1, wf_scalar(&dot, WF_FLOAT32), nullptr) != WF_OK) puts(wf_message());
  return 0;
}
