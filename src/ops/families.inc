// One line for each file of operators. FAMILY(x) names the function `OpRows x_ops()` of x.cpp.

// elementwise/
FAMILY(binary)
FAMILY(cast)
FAMILY(chain)
FAMILY(contrib_gates)
FAMILY(contrib_gelu)
FAMILY(unary)

// movement/
FAMILY(concat)
FAMILY(fill)
FAMILY(gather)
FAMILY(identity)
FAMILY(pad)
FAMILY(scatter)
FAMILY(shape)
FAMILY(slice)
FAMILY(transpose)
FAMILY(unfold)

// reduction/
FAMILY(arg_max)
FAMILY(cumulative)
FAMILY(reduce)
FAMILY(search)

// normalization/
FAMILY(layer_normalization)
FAMILY(normalization)
FAMILY(skip_normalization)
FAMILY(softmax)

// linear/
FAMILY(determinant)
FAMILY(distances)
FAMILY(einsum)
FAMILY(fused_gemm)
FAMILY(inverse)
FAMILY(matmul)
FAMILY(moe)

// image/
FAMILY(col2im)
FAMILY(conv)
FAMILY(deform_conv)
FAMILY(grid_sample)
FAMILY(max_unpool)
FAMILY(non_max_suppression)
FAMILY(pool)
FAMILY(resize)
FAMILY(roi)

// attention/
FAMILY(attention)
FAMILY(causal_conv)
FAMILY(flex_attention)
FAMILY(fused_attention)
FAMILY(group_query_attention)
FAMILY(linear_attention)
FAMILY(multi_head_attention)
FAMILY(rotary_embedding)

// quantized/
FAMILY(byte_arithmetic)
FAMILY(contrib_quantized)
FAMILY(gather_block_quantized)
FAMILY(integer_conv)
FAMILY(integer_matmul)
FAMILY(matmul_bnb4)
FAMILY(matmul_nbits)
FAMILY(quantize)

// recurrent/
FAMILY(quantized_lstm)
FAMILY(recurrent)

// control/
FAMILY(if)
FAMILY(loops)
FAMILY(sequences)

// signal/
FAMILY(signal)
FAMILY(time_warping)

// text/
FAMILY(murmur_hash)
FAMILY(ngrams)
FAMILY(strings)
FAMILY(tf_idf)

// ml/
FAMILY(features)
FAMILY(linear_models)
FAMILY(trees)

// training/
FAMILY(losses)
FAMILY(random)
FAMILY(weight_updates)

// variants/
FAMILY(contrib_variants)
FAMILY(withdrawn)
