// parca.js ADDRESS FOLDER OPTIONS: Parca's ingest and upload services, with the messages of Parca's
// own client package. It prints each call as a line of JSON, and keeps uploads in FOLDER. OPTIONS is
// JSON: `putUrl` has uploads go there, and so many `failures` of Upload come first.
import fs from "node:fs";
import * as grpc from "@grpc/grpc-js";
import { DebuginfoService, UploadInstructions_UploadStrategy as Strategy } from "@parca/client/dist/parca/debuginfo/v1alpha1/debuginfo";
import { ProfileStoreService } from "@parca/client/dist/parca/profilestore/v1alpha1/profilestore";

const [address, folder, options] = process.argv.slice(2);
let { putUrl, failures = 0 } = JSON.parse(options);
const server = new grpc.Server();
const print = (entry) => fs.writeSync(1, JSON.stringify(entry) + "\n");

function serve(service, handlers) {
  const methods = service.methods.map((method) => [method.name, {
    path: `/${service.typeName}/${method.name}`,
    requestStream: method.clientStreaming,
    responseStream: false,
    requestDeserialize: (bytes) => method.I.fromBinary(bytes, { readUnknownField: "throw" }),
    responseSerialize: (reply) => Buffer.from(method.O.toBinary(method.O.create(reply))),
  }]);
  server.addService(Object.fromEntries(methods), handlers);
}

serve(ProfileStoreService, {
  WriteRaw({ request }, reply) {
    for (const { labels, samples } of request.series) {
      const series = Object.fromEntries(labels.labels.map(({ name, value }) => [name, value]));
      for (const { rawProfile } of samples) {
        print({ call: "WriteRaw", series, pprof: Buffer.from(rawProfile).toString("base64") });
      }
    }
    reply(null, {});
  },
});

// Why no upload of a build ID is wanted.
const reasons = new Map();
serve(DebuginfoService, {
  ShouldInitiateUpload({ request }, reply) {
    print({ call: "ShouldInitiateUpload", ...request });
    const reason = reasons.get(request.buildId);
    reply(null, { shouldInitiateUpload: !reason, reason });
  },
  InitiateUpload({ request }, reply) {
    print({ call: "InitiateUpload", ...request, size: Number(request.size) });
    const { buildId } = request;
    if (reasons.has(buildId)) return reply({ code: grpc.status.FAILED_PRECONDITION });
    reasons.set(buildId, "A previous upload is still in-progress and not stale yet.");
    const way = putUrl
      ? { uploadStrategy: Strategy.SIGNED_URL, signedUrl: `${putUrl}/${buildId}?signature=secret` }
      : { uploadStrategy: Strategy.GRPC };
    reply(null, { uploadInstructions: { buildId, uploadId: `upload-${buildId}`, ...way } });
  },
  async Upload(stream, reply) {
    const [first, ...rest] = await stream.toArray();
    if (failures-- > 0) return reply({ code: grpc.status.UNAVAILABLE });
    const { info } = first.data;
    fs.writeFileSync(`${folder}/${info.buildId}`, Buffer.concat(rest.map(({ data }) => data.chunkData)));
    print({ call: "Upload", ...info });
    reply(null, { buildId: info.buildId });
  },
  MarkUploadFinished({ request }, reply) {
    reasons.set(request.buildId, "Debuginfo already exists and is not marked as invalid.");
    print({ call: "MarkUploadFinished", ...request });
    reply(null, {});
  },
});

server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error) => {
  if (error) throw error;
  console.error("ready");
});
