/* What a store keeps of a deployed bot. */

export interface DeploymentStore {
  /** Makes the zip the bot's current version. It replaces an earlier zip of the same version. */
  deploy(name: string, zip: Uint8Array, about: VersionFacts, switching?: Switch): Promise<void>;
  /** Makes a kept version the current one. Returns false if it is not kept. */
  rollBack(name: string, version: string, switching?: Switch): Promise<boolean>;
  /** The names of the deployed bots. */
  deployments(): Promise<string[]>;
  /** The zip of this version, or else of the current one. */
  deployment(name: string, version?: string): Promise<Uint8Array | undefined>;
  /** The bot's kept versions, the last one to be deployed first. */
  versions(name: string): Promise<KeptVersion[]>;
  /** By version: how many conversations have a task open on it. */
  versionsInUse(name: string): Promise<Map<string, number>>;
  /** Gives the `UNNAMED` version its name. */
  nameVersion(name: string, about: VersionFacts): Promise<void>;
}

export interface VersionFacts {
  version: string;
  hidesInput: boolean;
}

export interface Switch {
  /** The tasks that are open on any other version start again. */
  restart?: boolean;
}

export interface KeptVersion extends VersionFacts {
  sha256: string;
  isCurrent: boolean;
  /** The version that it was deployed over. */
  replaced?: string;
  /** Unknown for the first. */
  deployedAt?: number;
  /** Its open tasks start again. */
  restarts: boolean;
  /** It was deployed before bots had versions, so it ran the conversations that name none. */
  isFirst: boolean;
}
