int64_t n, bytes;
double *c;
spk_region *region;
spk_run run;
void transpose(int64_t size, int block);
void multiply(int64_t size, int block);
