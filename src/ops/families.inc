// One line for each file of operators. FAMILY(x) names the function `OpRows x_ops()` of x.cpp.
FAMILY(control_flow)
FAMILY(identity)
