"""Pads, slices, shapes, and reading and writing by index."""

from program import program
from sweep import f32, i64


def pads(rng):
    for mode in ["constant", "reflect", "replicate", "circular"]:
        for rank in [1, 2, 3]:
            x = rng.tensor([1, 2, *rng.shape(rank, 3, 4)])
            yield program(f"F.pad(x, {rng.ints(2 * rank, 0, 2)}, '{mode}')", x=x)
        x = rng.tensor([1, 1, 5])
        yield program(f"F.pad(x, (-1, 2), '{mode}')", x=x)
        if mode != "circular":
            yield program(f"F.pad(x, (-3, 4), '{mode}')", "past what is left", x=x)
    yield program("F.pad(x, (1, 0, 0, 2), value=-inf)", x=rng.tensor([2, 3]))
    yield program("F.pad(x, (2, 1), value=7)", x=i64([1, 2]))
    yield program("F.pad(x, (1, 1), value=3.0)", x=rng.tensor([2, 0]))


def slices(rng):
    x = rng.tensor([3, 4, 5])
    indices = ["1:", "::2, 1::3", "..., -2:", ":, -9:9", ":, 3:1", "7:", "-1", "None, :, -1, :-1"]
    for index in indices:
        yield program(f"x[{index}]", x=x)
    for call in [
        *("flip(0)", "flip(-1, 1)", "roll(2, -1)", "roll((-1, 6), (0, 2))", "roll(1, 0)"),
        *("narrow(1, -3, 2)", "chunk(3, 1)", "chunk(2, -1)", "split(2, 2)", "split([1, 0, 3], 1)"),
        *("unbind(0)", "tril(-1)", "triu(2)", "diagonal(1, 1, 2)"),
    ]:
        yield program(f"x.{call}", x=x)
    yield program("x.flip(0), x.flip(1)", x=rng.tensor([0, 1]))


def shapes(rng):
    x = rng.tensor([1, 2, 1, 3])
    for call in [
        *("squeeze()", "squeeze(1)", "squeeze(-2)", "unsqueeze(-1)", "flatten(1, 2)"),
        *("expand(2, -1, 4, -1)", "repeat(2, 1, 1, 2, 1)", "repeat_interleave(2, 1)"),
        *("permute(3, 0, -2, 1)", "unflatten(1, (1, -1))", "repeat(1, 0, 1, 1)"),
    ]:
        yield program(f"x.{call}", x=x)
    yield program("x.squeeze((0, 1))", x=x, torchscript=())
    yield program("x.squeeze(), x.flatten()", x=f32(3))
    yield program("x.reshape(3, 0)", x=rng.tensor([0, 3]))
    yield program("x.reshape(-1, 6)", x=rng.tensor([0, 2, 3]))
    yield program("F.pixel_shuffle(x, 2)", x=rng.tensor([1, 8, 2, 3]))
    yield program("F.pixel_unshuffle(x, 2)", x=rng.tensor([1, 2, 4, 6]))


def concatenations(rng):
    x = rng.tensor([2, 3, 2])
    for empty, axis in [([2, 0, 2], 1), ([0, 3, 2], 0)]:
        yield program(f"torch.cat([e, x], {axis})", e=rng.tensor(empty), x=x)
    for axis in [0, 1, -1]:
        yield program(f"torch.cat([e, x], {axis})", e=rng.tensor([0]), x=x, torchscript=())
    yield program("torch.cat([torch.tensor([]), x, x], 2)", x=x)
    yield program("torch.cat([x[:, 3:], x[:, :0]], 1)", x=x)
    yield program("torch.cat([x, y])", x=f32([1.5]), y=i64([2, 3]))
    yield program("torch.stack([x, -x], -1)", x=x)
    past = [rng.tensor([2, length, 2]) for length in (4, 0, 1)]
    yield program("torch.cat([past, x], 1)", "dynamic", past=past, x=x)


def _written(x, index, value):
    x = x.clone()
    x[index] = value
    return x


def reading(rng):
    x, i = rng.tensor([3, 4, 2]), i64([1, 0, 1])
    for index in ["i", ":, i", "i, i", "i, :, i", "i[:, None], i", "x > 0", "x[:, 0, 0] > 9"]:
        yield program(f"x[{index}]", x=x, i=i)
    for index in ["i", "i, i"]:
        yield program(f"x[{index}]", "from the end", x=x, i=-i)
    yield program("x.gather(1, i)", x=x, i=rng.tensor([2, 5, 1], "int64", 0, 3))
    yield program("x.index_select(1, i)", x=x, i=i64(2))
    yield program("x.masked_fill(m, -inf)", x=x, m=rng.tensor([4, 1], "bool"))
    yield program("(x > 0).nonzero()", x=x)
    yield program("x.nonzero()", x=f32(1))
    yield program("F.one_hot(i, 4)", i=i64([[0, 3], [1, 1]]))
    yield program("F.embedding(i, x, padding_idx=0)", x=rng.tensor([4, 2]), i=i64([[0, 3]]))


def writing(rng):
    x, source = rng.tensor([3, 4]), rng.tensor([3, 3])
    repeats = i64([[0, 0, 2], [3, 1, 3], [1, 1, 1]])
    yield program("x.scatter(1, i, s)", x=x, i=i64([[3, 0, 2], [0, 1, 3], [2, 1, 0]]), s=source)
    yield program("x.scatter(1, i, s)", "larger source", x=x, i=i64([[3, 0]]), s=source)
    yield program("x.scatter(1, i, 2.5)", x=x, i=repeats)
    every = (11, 13, 16, 20)
    yield program("x.scatter_add(1, i, s)", x=x, i=repeats, s=source, torchscript=every)
    for reduction in ["sum", "prod", "amax", "amin"]:
        call = f"x.scatter_reduce(1, i, s, '{reduction}'"
        yield program(f"{call})", x=x, i=repeats, s=source)
        yield program(f"{call}, include_self=False)", x=x, i=repeats, s=source, torchscript=())
    values = rng.tensor([3])
    yield program("x.index_put((i, i), v)", x=x, i=i64([-1, 0, 1]), v=values)
    yield program("x.index_put((i, i), v, accumulate=True)", x=x, i=i64([1, 0, 1]), v=values)
    for index in ["slice(1, None)", "(slice(None), slice(None, None, 2))", "(..., -1)", "x > 0"]:
        yield program(f"written(x, {index}, 7.0)", x=x, written=_written)
    yield program("written(x, (..., i), x[:, :2])", x=x, i=i64([3, 1]), written=_written)
    yield program("x.masked_scatter(x > 0, v)", x=x, v=rng.tensor([12]))


def ranges(rng):
    yield program("torch.arange(0, 1, 0.1) + x", x=f32(1))
    yield program("torch.arange(5, -2, -3) + x", x=i64(1))
    yield program("torch.linspace(-1, 1, 7) * x", x=f32(2))


def dynamic_shapes(rng):
    x = [rng.tensor(shape) for shape in [(4, 6), (1, 3), (5, 2)]]
    for expression in [
        "x[:, -3:], x[1:], x.flip(1)",
        "x[:, : x.shape[1] // 2]",
        "x.reshape(x.shape[1], -1)",
        "F.pad(x, (0, -x.shape[1] % 4))",
        "F.pad(x, (0, (4 - x.shape[1] % 4) % 4))",
        "torch.arange(x.shape[1]) * x",
        "x[:1].expand(x.shape[0], -1), x.new_ones(x.shape[1], 2)",
        "x.roll(1, 1)",
    ]:
        yield program(expression, "dynamic", x=x)
