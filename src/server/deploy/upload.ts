import { Busboy } from '@fastify/busboy';
import { Refusal } from '../refusals.ts';

export interface Upload {
  filename: string;
  zip: Buffer;
}

/** The field `file` of a multipart form. Throws a `Refusal`. */
export async function uploadIn(body: unknown, type = ''): Promise<Upload> {
  const files: { filename: string; chunks: Buffer[] }[] = [];
  try {
    const form = new Busboy({ headers: { 'content-type': type }, limits: { parts: 20 } });
    form.on('file', (field, stream, filename) => {
      const chunks: Buffer[] = [];
      if (field === 'file') files.push({ filename, chunks });
      stream.on('data', (chunk: Buffer) => chunks.push(chunk));
      stream.on('error', (error) => form.emit('error', error));
    });
    await new Promise((resolve, reject) =>
      form.on('finish', resolve).on('error', reject).end(body),
    );
  } catch {
    throw badUpload();
  }
  const [file] = files;
  if (!file || files.length > 1 || !/\.zip$/i.test(file.filename)) throw badUpload();
  return { filename: file.filename, zip: Buffer.concat(file.chunks) };
}

function badUpload(): Refusal {
  const message = 'Send one .zip in the field "file" of a form, as in: curl -F file=@bot.zip';
  return new Refusal(400, 'bad_upload', message);
}
