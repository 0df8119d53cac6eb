/* What only a real device has: streams, graphs of the caller's, and errors of the runtime's own. */
#include <cuda_runtime_api.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "lib/cuda/runtime.h"
#include "spkernels/cuda.h"
#include "tests/cuda/support.h"

/* Capture fails if a product waits, and would miss one that went to another stream. */
TEST(runtime, work_goes_to_the_callers_stream)
{
    spki_system s = make_system(spki_make_jump, 30, 30, 30);
    spk_matrix *a = matrix_of(&s);
    double *x = filled(s.n, NAN), *known = to_device(s.b, s.n), *b = to_device(x, s.n);
    cudaStream_t stream;
    cudaGraph_t graph;
    cudaGraphExec_t ready;
    iccg_solver *solver;
    REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
    spk_cuda_set_stream(stream);
    CHECK_OK(spk_matrix_set_device(a, SPK_DEVICE_GPU));
    CHECK_OK(spk_spmv_prepare(a, NULL));
    REQUIRE_OK(iccg_create(a, &(iccg_options){.device = SPK_DEVICE_GPU, .rtol = 1e-12}, &solver));
    REQUIRE(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal) == cudaSuccess);
    CHECK_OK(spk_spmv(a, 0.5, known, 0, b));
    CHECK_OK(spk_spmv(a, 0.5, known, 1, b));
    REQUIRE(cudaStreamEndCapture(stream, &graph) == cudaSuccess);
    REQUIRE(cudaGraphInstantiateWithFlags(&ready, graph, 0) == cudaSuccess);
    REQUIRE(cudaGraphLaunch(ready, stream) == cudaSuccess);
    CHECK_OK(iccg_run(solver, b, b, NULL, NULL));
    spk_cuda_set_stream(NULL);
    from_device(x, b, s.n);
    CU_ASSERT(distance(x, s.b, s.n) < 1e-8);
    CU_ASSERT(cudaGraphExecDestroy(ready) == cudaSuccess && cudaGraphDestroy(graph) == cudaSuccess);
    CU_ASSERT(cudaStreamDestroy(stream) == cudaSuccess);
    spki_cuda_free(known);
    free(x);
    iccg_destroy(solver);
    spk_matrix_destroy(a);
    spki_system_free(&s);
}

TEST(runtime, an_upload_of_many_parcels_arrives_whole)
{
    const int count = 3000001;
    double *sent = filled(count, 0), *back = filled(count, NAN), *device = to_device(back, count);
    for (int i = 0; i < count; i++)
        sent[i] = i;
    spk_status status = SPK_OK;
    spki_cuda_upload(&status, device, sent, (size_t)count * sizeof *sent, 3);
    CHECK_OK(status);
    from_device(back, device, count);
    CU_ASSERT(distance(back, sent, count) == 0);
    free(sent);
    free(back);
}

TEST(runtime, an_error_is_named_and_not_left_for_the_caller)
{
    const spki_device_rows rows = {.format = SPKI_DEVICE_ELL, .threads = SPKI_WARP};
    const int error = spki_launch_product(spki_cuda_launch(4096), &rows, &(spki_device_product){0});
    CHECK_STATUS(spki_cuda_status(error, "testing"), SPK_DEVICE_ERROR);
    CU_ASSERT_PTR_NOT_NULL(strstr(spk_last_error(), "cudaError"));
    CU_ASSERT_EQUAL(cudaGetLastError(), cudaSuccess);
}

TEST(runtime, a_handle_from_another_device_is_refused)
{
    int device = 99;
    spk_status status = SPK_OK;
    spki_cuda_claim(&status, &device);
    CHECK_STATUS(status, SPK_INVALID_ARGUMENT);
}
