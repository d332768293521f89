// parca.js ADDRESS FOLDER [PUT-URL]: Parca's ingest and upload services, with the messages of Parca's
// own client package. It prints each call as a line of JSON, and keeps uploads in FOLDER.
import fs from "node:fs";
import * as grpc from "@grpc/grpc-js";
import { DebuginfoService, UploadInstructions_UploadStrategy as Strategy } from "@parca/client/dist/parca/debuginfo/v1alpha1/debuginfo";
import { ProfileStoreService } from "@parca/client/dist/parca/profilestore/v1alpha1/profilestore";

const [address, folder, putUrl] = process.argv.slice(2);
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

const finished = new Set();
serve(DebuginfoService, {
  ShouldInitiateUpload({ request }, reply) {
    print({ call: "ShouldInitiateUpload", ...request });
    reply(null, { shouldInitiateUpload: !finished.has(request.buildId) });
  },
  InitiateUpload({ request }, reply) {
    print({ call: "InitiateUpload", ...request, size: Number(request.size) });
    const { buildId } = request;
    const way = putUrl
      ? { uploadStrategy: Strategy.SIGNED_URL, signedUrl: `${putUrl}/${buildId}?signature=secret` }
      : { uploadStrategy: Strategy.GRPC };
    reply(null, { uploadInstructions: { buildId, uploadId: `upload-${buildId}`, ...way } });
  },
  async Upload(stream, reply) {
    const [first, ...rest] = await stream.toArray();
    const { info } = first.data;
    fs.writeFileSync(`${folder}/${info.buildId}`, Buffer.concat(rest.map(({ data }) => data.chunkData)));
    print({ call: "Upload", ...info });
    reply(null, { buildId: info.buildId });
  },
  MarkUploadFinished({ request }, reply) {
    finished.add(request.buildId);
    print({ call: "MarkUploadFinished", ...request });
    reply(null, {});
  },
});

server.bindAsync(address, grpc.ServerCredentials.createInsecure(), (error) => {
  if (error) throw error;
  console.error("ready");
});
