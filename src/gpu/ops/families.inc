// Each file that ends with rows of the GPU's table, by the name of the function that returns them.
FAMILY(chain)
FAMILY(conv)
FAMILY(elementwise)
FAMILY(fill)
FAMILY(gates)
FAMILY(matmul)
FAMILY(views)
