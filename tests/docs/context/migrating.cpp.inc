Eigen::SparseMatrix<double> A;
Eigen::VectorXd b;
