import { createWriteStream, existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import type { Work } from '../../engine/ports.ts';
import { troupeHome } from '../../system/home.ts';
import { sendRequest, type HttpResponse } from '../../system/http.ts';
import type { Env } from '../endpoint.ts';

/** A model's files on this machine. */
export interface ModelFiles {
  folder: string;
  dtype: (typeof WEIGHTS)[number]['dtype'];
}

/** Eight bits first: a quarter of the size, and quicker on a CPU. */
const WEIGHTS = [
  { dtype: 'q8', file: 'onnx/model_quantized.onnx' },
  { dtype: 'fp32', file: 'onnx/model.onnx' },
] satisfies { dtype: 'q8' | 'fp32'; file: string }[];
const REQUIRED = ['config.json', 'tokenizer.json', 'tokenizer_config.json'];
const OPTIONAL = ['generation_config.json', 'chat_template.jinja', '1_Pooling/config.json'];
const HUB_NAME = /^\w[\w.-]*\/\w[\w.-]*$/;
const NO_WEIGHTS =
  'it has no onnx/model.onnx. Choose an ONNX export, such as those of Xenova and onnx-community.';

/** Finds a model, by its folder or its name on the hub. One that is cached needs no network. */
export async function modelFiles(name: string, env: Env, work: Work): Promise<ModelFiles> {
  if (isAbsolute(name)) return filesIn(name);
  if (!HUB_NAME.test(name)) {
    throw new Error(
      'that is no model. Write local/OWNER/NAME for one on Hugging Face, or local//PATH for a folder.',
    );
  }
  const folder = join(cacheFolder(env), name);
  if (!existsSync(folder)) await download(name, folder, env, work);
  return filesIn(folder);
}

function filesIn(folder: string): ModelFiles {
  const has = (file: string): boolean => existsSync(join(folder, file));
  const missing = REQUIRED.find((file) => !has(file));
  if (missing) throw new Error(`there is no ${join(folder, missing)}. Check the folder.`);
  const weights = WEIGHTS.find(({ file }) => has(file));
  if (!weights) throw new Error(NO_WEIGHTS);
  return { folder, dtype: weights.dtype };
}

function cacheFolder(env: Env): string {
  if (env.HF_HOME) return resolve(env.HF_HOME, 'troupe/v1');
  return join(troupeHome(env), 'models/v1');
}

/**
 * The folder is renamed into place at the end, so a download can be aborted or run twice at once.
 */
async function download(name: string, folder: string, env: Env, work: Work): Promise<void> {
  await mkdir(dirname(folder), { recursive: true });
  const draft = await mkdtemp(join(dirname(folder), '.download-'));
  const get = async (file: string): Promise<boolean> => {
    const response = await request(`${name}/resolve/main/${file}`, env, work.signal);
    if (!response) return false;
    const report = (done: number, total: number): void => {
      if (file.startsWith('onnx/')) work.progress(`Downloading ${name}`, done, total);
    };
    await save(response, join(draft, file), report);
    return true;
  };
  const getWeights = async (): Promise<string> => {
    for (const { file } of WEIGHTS) if (await get(file)) return file;
    throw new Error(NO_WEIGHTS);
  };
  try {
    for (const file of REQUIRED) {
      if (await get(file)) continue;
      throw new Error(`the hub has no ${file} for it. Check the name, or set HF_TOKEN.`);
    }
    const weights = await getWeights();
    for (const file of OPTIONAL) await get(file);
    // Weights of over 2 GB are split into further files.
    let part = 0;
    while (await get(`${weights}_data${part > 0 ? `_${part}` : ''}`)) part += 1;
    await rename(draft, folder).catch((error: unknown) => {
      if (!existsSync(folder)) throw error;
    });
  } finally {
    await rm(draft, { recursive: true, force: true });
  }
}

/** Undefined for a missing file, and for a private one, which the hub answers in the same way. */
async function request(
  path: string,
  env: Env,
  signal: AbortSignal,
): Promise<HttpResponse | undefined> {
  const hub = (env.HF_ENDPOINT || 'https://huggingface.co').replace(/\/+$/, '');
  const headers = env.HF_TOKEN ? { authorization: `Bearer ${env.HF_TOKEN}` } : undefined;
  // The hub redirects large files to a CDN. `fetch` drops the token when the origin changes.
  const response = await sendRequest(`${hub}/${path}`, {
    headers,
    signal,
    redirect: 'follow',
  }).catch(() => {
    throw new Error(`cannot reach ${hub} to download it. Check the network, or name a folder.`);
  });
  if (response.ok) return response;
  await response.body.cancel();
  if ([401, 403, 404].includes(response.status)) return undefined;
  throw new Error(`${hub} failed (${response.status}). Try again.`);
}

async function save(
  { body, headers }: HttpResponse,
  path: string,
  report: (done: number, total: number) => void,
): Promise<void> {
  const total = Number(headers.get('content-length'));
  let done = 0;
  let reported = 0;
  async function* counted(): AsyncIterable<Uint8Array> {
    try {
      for await (const chunk of body) {
        done += chunk.length;
        if (done < total && done - reported > total / 100) report((reported = done), total);
        yield chunk;
      }
    } catch (cause) {
      throw new Error('the download broke off. Try again.', { cause });
    }
  }
  await mkdir(dirname(path), { recursive: true });
  await pipeline(counted(), createWriteStream(path));
  report(done, done);
}
