Mat A;
Vec b, x;
