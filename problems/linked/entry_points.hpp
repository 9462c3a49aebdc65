// The exercises, for a program that links them all. The build renames each `solve` after its file.
#pragma once

extern "C" {
void solve_dot(const float* a, const float* b, float* result, int n);
void solve_min(const float* input, float* result, int n);
void solve_subtract(const float* a, const float* b, float* c, int n);
void solve_dot_int(const int* a, const int* b, long long* result, int n);
}

// The kernels that a judge launches itself, with a thread for each element. These wait for them.
void launch_vector_sub(const float* a, const float* b, float* c, int n, int block);
void launch_dot_product(const float* a, const float* b, float* partial_sums, int n, int block);
