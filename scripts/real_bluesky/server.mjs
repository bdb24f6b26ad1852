// Starts Bluesky's servers, fills them with the network that it reads as one line of JSON, and
// prints the AppView's port and the accounts' DIDs. It ends when its input does.
import { createInterface } from "node:readline";
import { TestNetwork } from "@atproto/dev-env";

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const { accounts, postsEach } = JSON.parse((await lines.next()).value);
const network = await TestNetwork.create({ dbPostgresSchema: "crawl" });
const seeder = network.getSeedClient();
const { atproto } = network.pds.getAgent().com;
const PATIENCE = 600_000;

const dids = [];
for (const [place, account] of accounts.entries()) {
  const { did } = await seeder.createAccount(`account${place}`, {
    handle: account.handle,
    email: `account${place}@example.test`,
    password: "invented",
  });
  dids.push(did);
}

const as = (did) => ({ headers: seeder.getHeaders(did), encoding: "application/json" });

// Lists are ordered by the records' own times.
let clock = Date.parse("2025-01-01T00:00:00Z");

async function write(place, collection, records, rkey) {
  if (records.length === 0) return [];
  const writes = records.map((record) => ({
    $type: "com.atproto.repo.applyWrites#create",
    collection,
    rkey,
    value: { $type: collection, createdAt: new Date((clock += 1000)).toISOString(), ...record },
  }));
  const { data } = await atproto.repo.applyWrites({ repo: dids[place], writes }, as(dids[place]));
  return data.results.map(({ uri, cid }) => ({ uri, cid }));
}

const posts = [];
for (const [place, account] of accounts.entries()) {
  const profile = { displayName: `Account ${place}`, description: account.bio };
  if (account.opted_out) {
    const values = [{ val: "!no-unauthenticated" }];
    profile.labels = { $type: "com.atproto.label.defs#selfLabels", values };
  }
  await write(place, "app.bsky.actor.profile", [profile], "self");
  const texts = Array.from({ length: postsEach }, (_, number) => ({ text: `Post ${number}` }));
  posts.push(await write(place, "app.bsky.feed.post", texts));
}
const about = (other) => ({ subject: dids[other] });
for (const [place, account] of accounts.entries()) {
  await write(place, "app.bsky.graph.follow", account.follows.map(about));
  await write(place, "app.bsky.graph.block", account.blocks.map(about));
  const reposts = account.reposts.map(([author, post]) => ({ subject: posts[author][post] }));
  await write(place, "app.bsky.feed.repost", reposts);
  await network.processAll(PATIENCE);
}

const admin = { headers: network.pds.adminAuthHeaders(), encoding: "application/json" };
for (const [place, { state }] of accounts.entries()) {
  const did = dids[place];
  if (state === "deactivated") await atproto.server.deactivateAccount({}, as(did));
  if (state === "deleted") await atproto.admin.deleteAccount({ did }, admin);
  if (state === "takendown") await network.bsky.ctx.dataplane.takedownActor({ did });
}
await network.processAll(PATIENCE);

console.log(`ready ${JSON.stringify({ port: network.bsky.port, dids })}`);
await lines.next();
await network.close();
process.exit();
