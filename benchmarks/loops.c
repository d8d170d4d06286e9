/* The games of loops.py written directly in C. Each plays what the product plays, a rehearsal
 * included, and prints its mistakes, its tastes and its CPU seconds. */
#define _POSIX_C_SOURCE 200809L
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

typedef int64_t i64;
static i64 n, T, k, count, mistakes, tastes;

/* PCG64, the generator that NumPy uses. */
static __uint128_t state = 0x9e3779b97f4a7c15u;
static inline double uniform(void) {
    state = state * ((__uint128_t)0x2360ed051fc65da4u << 64 | 0x4385df649fccf645u) + 1;
    uint64_t folded = (uint64_t)(state >> 64) ^ (uint64_t)state;
    unsigned turn = state >> 122;
    return ((folded >> turn | folded << (-turn & 63)) >> 11) * 0x1p-53;
}

/* `phases` with every phase played: one expert says 1, and every label is 0. */
static void expat_phases(void) {
    double rise = sqrt((k + log2(n)) * T);
    for (int pass = 0; pass < 2; pass++) {
        i64 *d = calloc(count, sizeof *d), *fp = calloc(count, sizeof *fp);
        tastes = 0;
        for (i64 j = 0; j < count; j++)
            for (i64 t = 0; t < T / count; t++) {
                if (fp[j] <= k && exp2(d[j] * rise / T - fp[j]) >= 2.0 * n)
                    fp[j]++, tastes++;
                else
                    d[j]++;
            }
        free(d), free(fp);
    }
    mistakes = tastes;
}

static void exp4at_phases(void) {
    double eta = sqrt(log(n) / (2.0 * T));
    for (int pass = 0; pass < 2; pass++) {
        double total = n;
        tastes = 0;
        for (i64 j = 0; j < count; j++) {
            double w = 1;
            for (i64 t = 0; t < T / count; t++) {
                double p = (1 - eta) * w / total + eta;
                if (uniform() < p) {
                    double shrunk = w * exp(-eta / p);
                    total += shrunk - w, w = shrunk, tastes++;
                }
            }
        }
    }
    mistakes = tastes;
}

/* The first pass finds the target; the second is scored and counts every expert's mistakes. */
static void expat_blocks(void) {
    double rise = sqrt(log2(n) * T);
    i64 B = fmax(2, ceil(sqrt(T / log2(n)))), target = -1;
    for (int pass = 0; pass < 2; pass++) {
        i64 *living = malloc(n * sizeof *living), *d = calloc(n, sizeof *d);
        i64 *fp = calloc(n, sizeof *fp), *excess = calloc(n, sizeof *excess);
        i64 alive = n, turn = 0, ones = 0;
        for (i64 j = 0; j < n; j++) living[j] = j;
        mistakes = tastes = 0;
        for (i64 t = 0; t < T && alive >= B; t++) {
            i64 from = turn * alive / B, to = (turn + 1) * alive / B;
            int label = living[from] <= target && target <= living[to - 1];
            double weight = 0;
            for (i64 i = from; i < to; i++)
                if (fp[living[i]] <= 0) weight += exp2(d[living[i]] * rise / T - fp[living[i]]);
            if (pass)
                for (i64 i = from; i < to; i++) excess[living[i]] += label ? -1 : 1;
            ones += label;
            if (weight >= 2.0 * n) {
                for (i64 i = from; i < to; i++) fp[living[i]]++;
                memmove(living + from, living + to, (alive - to) * sizeof *living);
                alive -= to - from, turn = 0, tastes++, mistakes++;
            } else {
                for (i64 i = from; i < to; i++) d[living[i]]++;
                turn = (turn + 1) % B, mistakes += label;
            }
        }
        if (pass && ones + excess[target]) exit(1);
        target = living[0];
        for (i64 i = 0; i < alive; i++)
            if (d[living[i]] > d[target]) target = living[i];
        free(living), free(d), free(fp), free(excess);
    }
}

/* Exp3 on n labels, of which one is always right. */
static void exp3(void) {
    double eta = sqrt(2 * log(n) / ((double)n * T)), *w = malloc(n * sizeof *w);
    for (i64 y = 0; y < n; y++) w[y] = 1;
    for (i64 t = 0; t < T; t++) {
        double total = 0;
        for (i64 y = 0; y < n; y++) total += w[y];
        double draw = uniform() * total;
        i64 y = 0;
        while (y < n - 1 && (draw -= w[y]) >= 0) y++;
        if (y != n / 2) w[y] *= exp(-eta * total / w[y]), mistakes++;
        tastes += y != 0;
    }
}

int main(int argc, char **argv) {
    if (argc != 6) return 2;
    n = atoll(argv[2]), T = atoll(argv[3]), k = atoll(argv[4]), count = atoll(argv[5]);
    clock_t began = clock();
    if (!strcmp(argv[1], "expat_phases")) expat_phases();
    else if (!strcmp(argv[1], "exp4at_phases")) exp4at_phases();
    else if (!strcmp(argv[1], "expat_blocks")) expat_blocks();
    else if (!strcmp(argv[1], "exp3")) exp3();
    else return 2;
    printf("%lld %lld %f\n", (long long)mistakes, (long long)tastes,
           (double)(clock() - began) / CLOCKS_PER_SEC);
}
