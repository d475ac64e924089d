#include "support/checks.hpp"
#include "support/host_grid.hpp"

#include <Eigen/Core>

TEST_CASE("an Eigen matrix is borrowed with its shape", "[eigen]") {
    using clcoll::borrow;
    using Expected = test::Grid<int>;
    Eigen::MatrixXi m(2, 3);
    m << 1, 2, 3, 4, 5, 6;
    const Eigen::Matrix<int, 2, 3, Eigen::RowMajor> by_rows = m;
    const Eigen::VectorXi v = m.col(1);
    CHECK_GRID(borrow(m), Expected{{2, 3}, {1, 2, 3, 4, 5, 6}});
    CHECK_GRID(borrow(by_rows), Expected{{2, 3}, {1, 2, 3, 4, 5, 6}});
    CHECK_GRID(borrow(m.transpose()), Expected{{3, 2}, {1, 4, 2, 5, 3, 6}});
    CHECK_GRID(borrow(m.block(0, 1, 2, 2)), Expected{{2, 2}, {2, 3, 5, 6}});
    CHECK_GRID(borrow(m.row(1)), Expected{{3}, {4, 5, 6}});
    CHECK_GRID(borrow(v), Expected{{2}, {2, 5}});
}
