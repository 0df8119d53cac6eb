float *density, *lambda, *mu, *samples;
