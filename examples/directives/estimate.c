/* A method chosen by a model of its cost, with nothing timed. */
#include <stdio.h>

enum { N = 10000 };
static int squares[N], keys[N], ranks[N];

/* For each of `count` ascending keys, the number of the n squares below it. */
static void find_ranks(int n, int count)
{
#pragma oat dynamic select region start
#pragma oat name Ranks
#pragma oat select sub region start
#pragma oat according estimated n + count
    for (int k = 0, low = 0; k < count; k++) {
        while (low < n && squares[low] < keys[k])
            low++;
        ranks[k] = low;
    }
#pragma oat select sub region end
#pragma oat select sub region start
#pragma oat according estimated
#pragma oat 40 * count
    for (int k = 0; k < count; k++) {
        int low = 0, high = n;
        while (low < high) {
            const int middle = (low + high) / 2;
            if (squares[middle] < keys[k])
                low = middle + 1;
            else
                high = middle;
        }
        ranks[k] = low;
    }
#pragma oat select sub region end
#pragma oat dynamic select region end
}

int main(void)
{
    for (int i = 0; i < N; i++)
        squares[i] = i * i;
    int wrong = 0;
    for (int count = 10; count <= N; count *= 10) {
        const int stride = N / count;
        for (int k = 0; k < count; k++)
            keys[k] = k * stride * k * stride;
        find_ranks(N, count);
        for (int k = 0; k < count; k++)
            wrong += ranks[k] != k * stride;
    }
    printf("%d wrong ranks\n", wrong);
    return wrong != 0;
}
