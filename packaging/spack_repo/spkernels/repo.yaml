repo:
  namespace: spkernels
  api: v2.0
