/* Eigen's product, and its CG with the methods "jacobi", "ic" and "ic-amd". The matrix is held
 * whole and by rows, which is the form that Eigen multiplies in parallel. */
#include <Eigen/Sparse>
#include <cstdio>
#include <string>

#include "bench/runners/runner.h"

namespace
{

using Matrix = Eigen::SparseMatrix<double, Eigen::RowMajor>;
using Vector = Eigen::Map<Eigen::VectorXd>;
template <class Ordering>
using Cholesky = Eigen::IncompleteCholesky<double, Eigen::Lower, Ordering>;

struct Adapter {
    Matrix a;
    Vector in, out;
    double rtol;
    Eigen::Index iterations;
};

void multiply(void *data)
{
    Adapter &self = *static_cast<Adapter *>(data);
    self.out.noalias() = self.a * self.in;
}

template <class Preconditioner> void solve(void *data)
{
    Adapter &self = *static_cast<Adapter *>(data);
    Eigen::ConjugateGradient<Matrix, Eigen::Lower | Eigen::Upper, Preconditioner> cg;
    cg.setTolerance(self.rtol);
    cg.setMaxIterations(100 * self.a.rows());
    self.out = cg.compute(self.a).solve(self.in);
    self.iterations = cg.iterations();
}

} // namespace

bench_call bench_adapter_open(const bench_exchange *problem, const char *method)
{
    const bench_task &task = *problem->task;
    const Eigen::Map<Matrix> view(task.rows, task.cols, task.entries, problem->row_ptr,
                                  problem->col, problem->val);
    bench_call call = {};
    call.data = new Adapter{view, Vector(problem->in, task.cols), Vector(problem->out, task.rows),
                            task.rtol, 0};
    const std::string name = method;
    if (task.job == BENCH_MULTIPLY)
        call.run = multiply;
    else if (name == "ic")
        call.run = solve<Cholesky<Eigen::NaturalOrdering<int>>>;
    else if (name == "ic-amd")
        call.run = solve<Cholesky<Eigen::AMDOrdering<int>>>;
    else
        call.run = solve<Eigen::DiagonalPreconditioner<double>>;
    return call;
}

void bench_adapter_close(const bench_exchange *problem, void *data)
{
    const Adapter *self = static_cast<Adapter *>(data);
    problem->outcome->iterations = static_cast<int>(self->iterations);
    (void)std::snprintf(problem->outcome->note, sizeof problem->outcome->note,
                        "Eigen %d.%d.%d, %d thr, %s", EIGEN_WORLD_VERSION, EIGEN_MAJOR_VERSION,
                        EIGEN_MINOR_VERSION, Eigen::nbThreads(), Eigen::SimdInstructionSetsInUse());
    delete self;
}
