/* Launches in the forms that are hardest to translate. They are only compiled. */
#pragma once
/* clang-format off */

namespace ns {
template <class T, int B> __global__ void fill(T *y, dim3 size, T value) { y[size.x % B] = value; }
}
template <class T> __global__ void scale(const int *count, T *y, T a) { y[*count - 1] *= a; }
void run(float *y, int *count, int n, cudaStream_t *streams)
{
    dim3 size(n, 2), block{32, 8};
#pragma exexec begin fill fill.capture
#pragma exexec variable dim3 size
#pragma exexec variable dim3 block
#pragma exexec variable cudaStream_t *streams
#pragma exexec args array float size.x * size.y y W
#pragma exexec args value float 1.5f
#pragma exexec kernel ns::fill<float, 4><<<dim3(n, 2), block>>>(y, size, 1.5f)
    if (n > 0)
        ns::fill<float, 4><<<dim3(n, 2), block, 65536, streams[1]>>>(y, size, 1.5f);
#pragma exexec end fill
#pragma exexec begin scale scale.capture
#pragma exexec args variable int count R
#pragma exexec args array float *count y RW
#pragma exexec args value float 2.0f
#pragma exexec kernel scale
    scale<<<(n + 63) >> 6, 64>>>(count, y, 2.0f);
#pragma exexec end scale
}
