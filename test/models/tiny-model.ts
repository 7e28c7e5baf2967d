// Real ONNX models of a few kilobytes, whose output for a token is one row of a table.

const varint = (n: number): number[] => (n < 128 ? [n] : [(n & 127) | 128, ...varint(n >> 7)]);

/** A protobuf message from its numbered fields. */
function message(...fields: [number, number | string | Buffer][]): Buffer {
  return Buffer.concat(
    fields.flatMap(([tag, value]) => {
      if (typeof value === 'number') return Buffer.from([...varint(tag * 8), ...varint(value)]);
      const bytes = Buffer.from(value);
      return [Buffer.from([...varint(tag * 8 + 2), ...varint(bytes.length)]), bytes];
    }),
  );
}

const [FLOAT, INT64] = [1, 7];
const port = (name: string, type: number) =>
  message([1, name], [2, message([1, message([1, type])])]);
const node = (op: string, output: string, ...inputs: string[]) =>
  message(...inputs.map((name): [number, string] => [1, name]), [2, output], [4, op]);
const tensor = (name: string, type: number, dims: number[], data: ArrayBuffer) =>
  message(
    ...dims.map((n): [number, number] => [1, n]),
    [2, type],
    [8, name],
    [9, Buffer.from(data)],
  );

function onnx(table: number[][], output: string, isSummed: boolean) {
  const dims = [table.length, table[0]!.length];
  const graph = message(
    [1, node('Gather', 'rows', 'table', 'input_ids')],
    [1, isSummed ? node('ReduceSum', output, 'rows', 'axes') : node('Identity', output, 'rows')],
    [2, 'tiny'],
    [5, tensor('table', FLOAT, dims, Float32Array.from(table.flat()).buffer)],
    ...(isSummed
      ? [[5, tensor('axes', INT64, [1], BigInt64Array.of(1n).buffer)] as [number, Buffer]]
      : []),
    [11, port('input_ids', INT64)],
    [12, port(output, FLOAT)],
  );
  return message([1, 8], [7, graph], [8, message([2, 17])]);
}

/** Every piece is one token. Other text is `<unk>`. */
function files(pieces: string[], weights: Buffer, config: object, chat_template?: string) {
  const special = ['<unk>', '<end>', '<turn>'];
  const tokens = [...special, ...pieces];
  const tokenizer = {
    added_tokens: tokens.map((content, id) => ({
      id,
      content,
      special: special.includes(content),
    })),
    normalizer: null,
    pre_tokenizer: { type: 'WhitespaceSplit' },
    post_processor: null,
    decoder: { type: 'Fuse' },
    model: {
      type: 'WordPiece',
      unk_token: '<unk>',
      continuing_subword_prefix: '##',
      vocab: Object.fromEntries(tokens.map((token, id) => [token, id])),
    },
  };
  return {
    'config.json': JSON.stringify({ eos_token_id: 1, max_position_embeddings: 200, ...config }),
    'tokenizer.json': JSON.stringify(tokenizer),
    'tokenizer_config.json': JSON.stringify({
      unk_token: '<unk>',
      eos_token: '<end>',
      chat_template,
    }),
    'onnx/model.onnx': weights,
  };
}

/** A text's embedding, or its score, is the sum of its words' rows. */
export function tinyEncoder(rows: Record<string, number[]>, kind: 'embedder' | 'reranker') {
  const zero = Object.values(rows)[0]!.map(() => 0);
  const table = [zero, zero, zero, ...Object.values(rows)];
  const weights =
    kind === 'embedder' ? onnx(table, 'last_hidden_state', false) : onnx(table, 'logits', true);
  return files(Object.keys(rows), weights, { model_type: 'bert' });
}

const TEMPLATE =
  '{% for tool in tools or [] %}{{ tool.function.name }} {% endfor %}' +
  '{% for message in messages %}<turn>{{ message.content }}{% endfor %}' +
  '{% if messages[-1].role == "tool" %}[result]{% elif tools %}[tools]{% else %}[plain]{% endif %}';

/** It goes from the prompt's last token, `[plain]`, `[tools]` or `[result]`, along that one's pieces. */
export function tinyChat(chains: Record<string, string[]>, template = TEMPLATE) {
  const lists = Object.entries(chains).map(([start, rest]) => [start, ...rest]);
  const pieces = [...new Set(lists.flat())];
  const table = ['', '', '', ...pieces].map((piece, _, all) => {
    const list = lists.find((each) => each.includes(piece));
    const next = list?.[list.indexOf(piece) + 1];
    return all.map((other, id) => ((next ? other === next : id === 1) ? 50 : 0));
  });
  const config = {
    model_type: 'llama',
    num_hidden_layers: 0,
    num_attention_heads: 1,
    hidden_size: 1,
  };
  return files(pieces, onnx(table, 'logits', false), config, template);
}
