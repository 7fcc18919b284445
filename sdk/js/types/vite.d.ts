/** Makes "vite build" leave a package: the client, the rules, their engine, and understudy.json. */
export default function understudy(options?: { /** Default: src/rules.ts */ rules?: string }): { name: string };
