// The headers compile and link as C++11, and a lambda serves as a monitor.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <vector>

#include <spkernels.h>

static void require(bool condition, const char *what)
{
    if (condition)
        return;
    std::fprintf(stderr, "failed: %s. Last error: %s\n", what, spk_last_error());
    std::exit(EXIT_FAILURE);
}

int main()
{
    const std::vector<int> row_ptr{0, 1, 3, 5}, col{0, 0, 1, 1, 2};
    const std::vector<double> val{2, -1, 2, -1, 2}, b{0, 0, 4};
    std::vector<double> x(3), product(3), residuals;

    iccg_options options{};
    options.rtol = 1e-12;
    options.monitor_data = &residuals;
    options.monitor = [](void *data, int /*rhs*/, int /*iteration*/, double residual) {
        static_cast<std::vector<double> *>(data)->push_back(residual);
        return 0;
    };
    iccg_result result;
    require(iccg_solve(3, row_ptr.data(), col.data(), val.data(), b.data(), x.data(), &options,
                       &result) == SPK_OK,
            "solve");
    require(static_cast<int>(residuals.size()) == result.iterations + 1, "monitor");

    spk_matrix *made = nullptr;
    require(spk_matrix_from_symmetric_crs(3, row_ptr.data(), col.data(), val.data(), &made) ==
                SPK_OK,
            "matrix");
    const std::unique_ptr<spk_matrix, decltype(&spk_matrix_destroy)> a(made, spk_matrix_destroy);
    require(spk_spmv(a.get(), 1, x.data(), 0, product.data()) == SPK_OK, "product");
    for (int i = 0; i < 3; i++)
        require(std::fabs(x[i] - (i + 1)) + std::fabs(product[i] - b[i]) < 1e-10, "values");

    require(spk_variant_table(0) != nullptr, "variants.h links");
    require(spk_matrix_read("", &made) != SPK_OK, "io.h links");
    std::puts("C++: passed");
}
