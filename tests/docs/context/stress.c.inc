enum { NX = 4, NY = 4, NZ = 4 };
float dt, sxx[NZ + 4][NY + 4][NX + 4], mu[NZ + 4][NY + 4][NX + 4], q[NZ + 4][NY + 4][NX + 4];
