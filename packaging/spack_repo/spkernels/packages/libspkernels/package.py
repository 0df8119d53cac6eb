"""The recipe for Spack 1.0 and later. See docs/install.md."""

from spack.package import Executable, Prefix, Spec, conflicts, depends_on, license, variant, version
from spack_repo.builtin.build_systems.cuda import CudaPackage
from spack_repo.builtin.build_systems.makefile import MakefilePackage


# Spack is not installed where this is linted, so its classes have no types there.
class Libspkernels(MakefilePackage, CudaPackage):  # type: ignore[misc]
    """Tuned numerical kernels: an ICCG solver, sparse and dense products, and stencils."""

    license("BSD-3-Clause")

    # There is no published archive to fetch: "spack dev-build" takes the source from its folder.
    version("0.1.0")

    variant("fortran", default=True, description="Compile the Fortran module")
    variant("hwloc", default=True, description="Read cache sizes, cores and NUMA nodes")
    variant("mpi", default=False, description="Build libspkernels_mpi and spk-mpi")
    variant("papi", default=False, description="Read hardware counters")
    variant("tune", default=False, description="Tune for five minutes on the building machine")

    depends_on("c", type="build")
    depends_on("cxx", type="build", when="+cuda")
    depends_on("fortran", type="build", when="+fortran")
    depends_on("gmake@4.2:", type="build")
    depends_on("pkgconfig", type="build")
    depends_on("zlib-api")
    depends_on("hwloc", when="+hwloc")
    depends_on("mpi", when="+mpi")
    depends_on("papi", when="+papi")
    depends_on("cunit", type="test")

    conflicts("platform=darwin", msg="libspkernels needs Linux")
    conflicts("platform=windows", msg="libspkernels needs Linux")

    def edit(self, spec: Spec, prefix: Prefix) -> None:
        """Runs configure, which would otherwise take any optional library that it finds."""
        options = [f"--prefix={prefix}", f"--with-zlib={spec['zlib-api'].prefix}"]
        options.append("--with-fortran" if spec.satisfies("+fortran") else "--without-fortran")
        for name in ("hwloc", "papi"):
            wanted = spec.satisfies(f"+{name}")
            options.append(f"--with-{name}={spec[name].prefix}" if wanted else f"--without-{name}")
        if spec.satisfies("+mpi"):
            options += ["--with-mpi", f"MPICC={spec['mpi'].mpicc}"]
        if spec.satisfies("+cuda"):
            options.append(f"--with-cuda={spec['cuda'].prefix}")
            if not spec.satisfies("cuda_arch=none"):
                archs = sorted(spec.variants["cuda_arch"].value, key=lambda a: int(a.rstrip("af")))
                options.append(f"CUDA_ARCHS={' '.join(archs)}")
        Executable("./configure")(*options)

    @property
    def build_targets(self) -> "list[str]":
        return ["tune" if self.spec.satisfies("+tune") else "all"]
