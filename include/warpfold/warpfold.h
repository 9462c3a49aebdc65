/* warpfold for C99: exact reductions and element-wise kernels, with the same bits on every GPU and CPU.
 *
 *   float d;
 *   const wf_operand inputs[] = {wf_vector(a, n, WF_FLOAT32), wf_vector(b, n, WF_FLOAT32)};
 *   if (wf_run("dot", inputs, 2, wf_scalar(&d, WF_FLOAT32), NULL) != WF_OK) puts(wf_message());
 *
 * Any thread may call any function.
 */
#ifndef WARPFOLD_WARPFOLD_H
#define WARPFOLD_WARPFOLD_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef enum wf_status {
  WF_OK,
  WF_INVALID_ARGUMENT, /* a name, shape, pointer, overlap or place; or a min or max of nothing */
  WF_INVALID_TYPE,
  WF_OVERFLOW,    /* an integer sum or dot does not fit in int64 */
  WF_CUDA_ERROR,  /* CUDA failed, or is missing */
  WF_SYSTEM_ERROR /* out of host memory, say */
} wf_status;

/* What a queued reduction writes to wf_options.outcome. */
enum { WF_OUTCOME_OK, WF_OUTCOME_OVERFLOW, WF_OUTCOME_EMPTY };

typedef int32_t wf_type;
enum {
  WF_BOOL = 1,
  WF_INT8,
  WF_UINT8,
  WF_INT16,
  WF_UINT16,
  WF_INT32,
  WF_UINT32,
  WF_INT64,
  WF_FLOAT16,
  WF_BFLOAT16,
  WF_FLOAT32,
  WF_FLOAT64
};

enum { WF_MAX_RANK = 8, WF_NUMBER = -1 };

/* An array in host or device memory, or a number. The functions below make the usual ones. */
typedef struct wf_operand {
  wf_type type;
  int32_t rank;                 /* 0 to WF_MAX_RANK, or WF_NUMBER */
  const void* data;             /* the element whose indices are all 0 */
  int64_t shape[WF_MAX_RANK];   /* the outermost axis first */
  int64_t strides[WF_MAX_RANK]; /* in elements; negative and zero too */
  int64_t integer;              /* a number of type WF_INT64 */
  double real;                  /* a number of type WF_FLOAT64 */
} wf_operand;

wf_operand wf_vector(const void* data, int64_t count, wf_type type);
/* Row by row, with no gaps. */
wf_operand wf_matrix(const void* data, int64_t rows, int64_t columns, wf_type type);
/* One element in memory, which is read or written when the call runs. */
wf_operand wf_scalar(const void* data, wf_type type);
/* A number is copied into the call, and adopts the arrays' type if that is of its kind or above. */
wf_operand wf_integer(int64_t value);
wf_operand wf_real(double value);

/* All zeros, or a null pointer in its place, asks for nothing. */
typedef struct wf_options {
  const wf_operand* where; /* a reduction's mask, of bool or bytes */
  int64_t ddof;            /* of var and std */
  wf_type dtype;           /* the type in which an element function computes */
  int32_t* outcome;        /* device memory in which a queued reduction tells whether it has a result */
} wf_options;

/* For the calls whose names end in _along. */
typedef struct wf_along {
  int32_t count;             /* of the axes */
  int32_t axes[WF_MAX_RANK]; /* 0 is the outermost, and -1 the innermost */
  double eps;                /* of rms_norm and layer_norm */
} wf_along;

/* A cudaStream_t. Null is the legacy default stream. */
typedef struct CUstream_st* wf_stream;

/* Runs where the data lives, and returns when `out` is complete. The type of `out` is the result's.
 * A reduction's `out` is one element, which may be in host memory although the inputs are not. */
wf_status wf_run(const char* operation, const wf_operand* inputs, int count, wf_operand out, const wf_options* options);

/* The same on the GPU, after the work on a stream. */
wf_status wf_run_after(wf_stream stream, const char* operation, const wf_operand* inputs, int count, wf_operand out,
                       const wf_options* options);

/* Queues the work and returns at once, so a graph can capture it. The GPU must be able to write `out`. */
wf_status wf_enqueue(wf_stream stream, const char* operation, const wf_operand* inputs, int count, wf_operand out,
                     const wf_options* options);

/* The same three for a reduction along axes, whose `out` has the axes that are left, and for a norm. */
wf_status wf_run_along(const char* operation, const wf_operand* inputs, int count, wf_operand out, wf_along along,
                       const wf_options* options);
wf_status wf_run_after_along(wf_stream stream, const char* operation, const wf_operand* inputs, int count,
                             wf_operand out, wf_along along, const wf_options* options);
wf_status wf_enqueue_along(wf_stream stream, const char* operation, const wf_operand* inputs, int count, wf_operand out,
                           wf_along along, const wf_options* options);

/* Exact sums over chunks, of host and device memory alike. With a shape, there is a cell for each place in it.
 * Whatever reads or replaces what one holds first waits for the GPUs that have added to it. */
typedef struct wf_accumulator wf_accumulator;

/* For a float type, WF_INT32 or WF_INT64. It takes data of that type or a narrower one. */
wf_status wf_accumulator_create(wf_type type, int rank, const int64_t* shape, wf_accumulator** made);
void wf_accumulator_destroy(wf_accumulator* total);

/* Adds the values of one input, or the products of two, and waits. `where` and `along` may be null: an accumulator
 * with a shape then adds along the last axis, and any other along all. */
wf_status wf_accumulator_add(wf_accumulator* total, const wf_operand* inputs, int count, const wf_operand* where,
                             const wf_along* along);
/* Queues the same on a stream. */
wf_status wf_accumulator_enqueue(wf_stream stream, wf_accumulator* total, const wf_operand* inputs, int count,
                                 const wf_operand* where, const wf_along* along);
wf_status wf_accumulator_merge(wf_accumulator* total, const wf_accumulator* other);
wf_status wf_accumulator_clear(wf_accumulator* total);

typedef struct wf_accumulator_facts {
  wf_type type;
  int32_t rank;
  int64_t shape[WF_MAX_RANK];
  /* The sizes that the functions below expect. Their memory is the host's. */
  int64_t cells;
  int64_t words;
  int64_t bytes;
} wf_accumulator_facts;

wf_status wf_accumulator_describe(const wf_accumulator* total, wf_accumulator_facts* facts);

/* Each cell's "count" or "sum"; or unless it holds products, its "mean", "var", "std" or "norm". */
wf_status wf_accumulator_read(const wf_accumulator* total, const char* statistic, int64_t ddof, wf_type type, void* out,
                              int64_t cells);

/* The element-wise sum of up to 2^20 accumulators' states is that of their merger. */
wf_status wf_accumulator_get_state(const wf_accumulator* total, int64_t* out, int64_t words);
wf_status wf_accumulator_set_state(wf_accumulator* total, const int64_t* state, int64_t words);

/* With its format version, type and shape. */
wf_status wf_accumulator_serialise(const wf_accumulator* total, void* out, int64_t bytes);
wf_status wf_accumulator_deserialise(const void* data, int64_t bytes, wf_accumulator** made);

/* Why this thread's last call that failed did so. It lasts until the next that fails. */
const char* wf_message(void);

/* Such as "0.1.0". */
const char* wf_version(void);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
