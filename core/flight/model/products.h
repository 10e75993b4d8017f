#pragma once

#include <Eigen/Core>

#include <span>

/// The vector kernels of regression, in which a fit to long logs spends its time.
namespace kestrel::flight {

/// The width of RowBlock is a multiple of this.
constexpr Eigen::Index blockPadding = 16;
using RowBlock = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// Adds each row's products with itself, times its weight, to the upper triangle of `sums`, which is as wide as the
/// rows. Only the first `columns` count, and as many rows as there are weights.
void addOuterProducts(const RowBlock& rows, Eigen::Index columns, std::span<const double> weights,
                      Eigen::MatrixXd& sums);

/// Adds the sum over `k` of `weights[k] * input[i + k * stride]` to each `results[i]`.
void addCorrelation(std::span<const float> weights, const float* input, std::size_t stride, std::span<float> results);
void addCorrelation(std::span<const double> weights, const double* input, std::size_t stride,
                    std::span<double> results);

} // namespace kestrel::flight
