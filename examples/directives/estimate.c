/* A search chosen by a model of its cost, with nothing timed. */
#include <stdio.h>

enum { N = 1000 };
static int squares[N];

/* The number of entries below the key. */
static int rank_of(int n, int key)
{
    int low = 0, high = n;
#pragma oat dynamic select region start
#pragma oat name Search
#pragma oat select sub region start
#pragma oat according estimated n / 2
    while (low < n && squares[low] < key)
        low++;
#pragma oat select sub region end
#pragma oat select sub region start
#pragma oat according estimated
#pragma oat 20 + n / 50
    while (low < high) {
        const int middle = (low + high) / 2;
        if (squares[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
#pragma oat select sub region end
#pragma oat dynamic select region end
    return low;
}

int main(void)
{
    int wrong = 0;
    for (int i = 0; i < N; i++) {
        squares[i] = i * i;
        wrong += rank_of(i + 1, i * i) != i;
    }
    printf("%d wrong ranks\n", wrong);
    return wrong != 0;
}
