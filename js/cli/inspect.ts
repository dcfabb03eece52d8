import { stat } from "node:fs/promises";
import { declaredType, type Port } from "../tensor-io/files.js";
import type { Command } from "./command.js";
import { describeModel } from "./model.js";
import { printable, section, size, table } from "./terminal.js";

const portRows = (ports: Port[]) => ports.map((port) => [port.name, declaredType(port)]);

export const inspect: Command = {
  summary: "show a model's inputs, outputs and operators, and what is unsupported",
  operand: "MODEL",
  help: "",
  options: {},

  async run(model) {
    const info = await describeModel(model);
    // A URL has none. One cannot go by its form, which C:\model.onnx has too.
    const fileBytes = (await stat(model).catch(() => undefined))?.size;
    const opsets = Object.entries(info.opsets).map((opset) => opset.join(" "));
    const operators = info.operators
      .toSorted((a, b) => b.count - a.count)
      .map(({ op, count, supported }) => [op, String(count), supported ? "" : "unsupported"]);
    const verdict =
      info.unsupported.length > 0
        ? `Unsupported: ${printable(info.unsupported.join(", "))}`
        : "All operators are supported.";
    const facts = [
      ["Producer", info.producer],
      ["IR version", String(info.irVersion)],
      ["Opsets", opsets.join(", ")],
      ["File size", fileBytes === undefined ? "" : size(fileBytes)],
      ["Weights", size(info.weightBytes)],
    ];
    return {
      json: () => JSON.stringify({ ...info, fileBytes }),
      lines: [
        ...table(facts.filter(([, value]) => value)),
        ...section("Inputs", portRows(info.inputs)),
        ...section("Outputs", portRows(info.outputs)),
        ...section(
          "External data",
          info.externalData.map((path) => [path]),
        ),
        ...section("Operators", operators),
        "",
        verdict,
      ],
    };
  },
};
