package kuntur.rpc.filetransfer;

import static kuntur.rpc.codec.FieldCodecs.decodeText;
import static kuntur.rpc.codec.FieldCodecs.encodeText;

import com.google.protobuf.UnsafeByteOperations;
import kuntur.classad.Expr;
import kuntur.pool.filetransfer.FileChunk;
import kuntur.pool.filetransfer.JobFileService;
import kuntur.proto.FileTransferProto;
import kuntur.rpc.codec.MessageCodec;
import kuntur.rpc.codec.UnknownTypeException;

/** Converts the messages of {@code file_transfer.proto}. */
final class FileTransferCodecs {
  static final MessageCodec<FileRpcRequest> REQUEST =
      new MessageCodec<>(
          FileRpcRequest.class,
          FileTransferProto.FileRpcRequest.parser(),
          (request, _) -> encodeRequest(request),
          (proto, _) -> new FileRpcRequest(proto.getAttemptId(), decodeMethod(proto)));

  static final MessageCodec<FileStreamMessage> MESSAGE =
      new MessageCodec<>(
          FileStreamMessage.class,
          FileTransferProto.FileStreamMessage.parser(),
          (message, _) -> encodeMessage(message),
          (proto, _) -> decodeMessage(proto));

  private FileTransferCodecs() {}

  private static FileTransferProto.FileRpcRequest encodeRequest(FileRpcRequest request) {
    var proto = FileTransferProto.FileRpcRequest.newBuilder().setAttemptId(request.attemptId());
    switch (request.method()) {
      case FileRpcRequest.FetchInputs _ ->
          proto.setFetchInputs(FileTransferProto.FetchInputs.getDefaultInstance());
      case FileRpcRequest.FetchCheckpoint _ ->
          proto.setFetchCheckpoint(FileTransferProto.FetchCheckpoint.getDefaultInstance());
      case FileRpcRequest.Store store ->
          proto.setStoreFiles(
              FileTransferProto.StoreFiles.newBuilder().setPurpose(encodePurpose(store.purpose())));
      case FileRpcRequest.Append append ->
          proto.setAppendOutput(
              FileTransferProto.AppendOutput.newBuilder()
                  .setName(encodeText(append.name()))
                  .setOffset(append.offset())
                  .setData(UnsafeByteOperations.unsafeWrap(append.bytes())));
      case FileRpcRequest.PeekResponse response ->
          proto.setPeekResponse(
              FileTransferProto.PeekResponse.newBuilder()
                  .setRequestId(response.requestId())
                  .setOffset(response.chunk().offset())
                  .setData(UnsafeByteOperations.unsafeWrap(response.chunk().bytes())));
      case FileRpcRequest.SetAttribute attribute ->
          proto.setSetAttribute(
              FileTransferProto.SetAttribute.newBuilder()
                  .setName(encodeText(attribute.name()))
                  .setExpression(encodeText(attribute.value().toExactSyntax())));
      case FileRpcRequest.AddToLog entry ->
          proto.setAddToLog(
              FileTransferProto.AddToLog.newBuilder().setText(encodeText(entry.text())));
      case FileRpcRequest.ReadFile read ->
          proto.setReadFile(
              FileTransferProto.ReadFile.newBuilder().setPath(encodeText(read.path())));
      case FileRpcRequest.WriteFile write ->
          proto.setWriteFile(
              FileTransferProto.WriteFile.newBuilder()
                  .setPath(encodeText(write.path()))
                  .setWriteMode(encodeWriteMode(write.writeMode()))
                  .setPermissions(write.mode())
                  .setSize(write.size()));
      case FileRpcRequest.DeleteFile delete ->
          proto.setDeleteFile(
              FileTransferProto.DeleteFile.newBuilder().setPath(encodeText(delete.path())));
    }
    return proto.build();
  }

  private static FileRpcRequest.Method decodeMethod(FileTransferProto.FileRpcRequest proto) {
    return switch (proto.getMethodCase()) {
      case FETCH_INPUTS -> new FileRpcRequest.FetchInputs();
      case FETCH_CHECKPOINT -> new FileRpcRequest.FetchCheckpoint();
      case STORE_FILES ->
          new FileRpcRequest.Store(decodePurpose(proto.getStoreFiles().getPurpose()));
      case APPEND_OUTPUT -> {
        var append = proto.getAppendOutput();
        yield new FileRpcRequest.Append(
            decodeText(append.getName()), append.getOffset(), append.getData().toByteArray());
      }
      case PEEK_RESPONSE -> {
        var response = proto.getPeekResponse();
        yield new FileRpcRequest.PeekResponse(
            response.getRequestId(),
            new FileChunk(response.getOffset(), response.getData().toByteArray()));
      }
      case SET_ATTRIBUTE -> {
        var attribute = proto.getSetAttribute();
        yield new FileRpcRequest.SetAttribute(
            decodeText(attribute.getName()), Expr.parse(decodeText(attribute.getExpression())));
      }
      case ADD_TO_LOG -> new FileRpcRequest.AddToLog(decodeText(proto.getAddToLog().getText()));
      case READ_FILE -> new FileRpcRequest.ReadFile(decodeText(proto.getReadFile().getPath()));
      case WRITE_FILE -> {
        var write = proto.getWriteFile();
        yield new FileRpcRequest.WriteFile(
            decodeText(write.getPath()),
            decodeWriteMode(write.getWriteMode()),
            write.getPermissions(),
            write.getSize());
      }
      case DELETE_FILE ->
          new FileRpcRequest.DeleteFile(decodeText(proto.getDeleteFile().getPath()));
      case METHOD_NOT_SET -> throw new UnknownTypeException();
    };
  }

  private static FileTransferProto.FileStreamMessage encodeMessage(FileStreamMessage message) {
    var proto = FileTransferProto.FileStreamMessage.newBuilder();
    switch (message) {
      case FileStreamMessage.DirectoryEntry directory ->
          proto.setDirectory(
              FileTransferProto.DirectoryEntry.newBuilder().setName(encodeText(directory.name())));
      case FileStreamMessage.File file ->
          proto.setFile(
              FileTransferProto.FileEntry.newBuilder()
                  .setName(encodeText(file.name()))
                  .setPermissions(file.mode())
                  .setSize(file.size()));
      case FileStreamMessage.Missing missing ->
          proto.setMissing(
              FileTransferProto.MissingEntry.newBuilder()
                  .setName(encodeText(missing.name()))
                  .setErrno(missing.errno())
                  .setReason(encodeText(missing.reason())));
      case FileStreamMessage.Done _ -> proto.setDone(FileTransferProto.Done.getDefaultInstance());
      case FileStreamMessage.DoneAndClose _ ->
          proto.setDoneAndClose(FileTransferProto.DoneAndClose.getDefaultInstance());
      case FileStreamMessage.Failed error ->
          proto.setError(
              FileTransferProto.FileError.newBuilder()
                  .setIsMissing(error.isMissing())
                  .setPath(encodeText(error.path()))
                  .setErrno(error.errno())
                  .setReason(encodeText(error.reason())));
    }
    return proto.build();
  }

  private static FileStreamMessage decodeMessage(FileTransferProto.FileStreamMessage proto) {
    return switch (proto.getTypeCase()) {
      case DIRECTORY ->
          new FileStreamMessage.DirectoryEntry(decodeText(proto.getDirectory().getName()));
      case FILE -> {
        var file = proto.getFile();
        yield new FileStreamMessage.File(
            decodeText(file.getName()), file.getPermissions(), file.getSize());
      }
      case MISSING -> {
        var missing = proto.getMissing();
        yield new FileStreamMessage.Missing(
            decodeText(missing.getName()), missing.getErrno(), decodeText(missing.getReason()));
      }
      case DONE -> new FileStreamMessage.Done();
      case DONE_AND_CLOSE -> new FileStreamMessage.DoneAndClose();
      case ERROR -> {
        var error = proto.getError();
        yield new FileStreamMessage.Failed(
            error.getIsMissing(),
            decodeText(error.getPath()),
            error.getErrno(),
            decodeText(error.getReason()));
      }
      case TYPE_NOT_SET -> throw new UnknownTypeException();
    };
  }

  private static FileTransferProto.StorePurpose encodePurpose(
      JobFileService.TransferPurpose value) {
    return switch (value) {
      case OUTPUT -> FileTransferProto.StorePurpose.STORE_PURPOSE_OUTPUT;
      case CHECKPOINT -> FileTransferProto.StorePurpose.STORE_PURPOSE_CHECKPOINT;
    };
  }

  private static JobFileService.TransferPurpose decodePurpose(
      FileTransferProto.StorePurpose value) {
    return switch (value) {
      case STORE_PURPOSE_OUTPUT -> JobFileService.TransferPurpose.OUTPUT;
      case STORE_PURPOSE_CHECKPOINT -> JobFileService.TransferPurpose.CHECKPOINT;
      case STORE_PURPOSE_UNSPECIFIED, UNRECOGNIZED -> throw new UnknownTypeException();
    };
  }

  private static FileTransferProto.WriteMode encodeWriteMode(JobFileService.WriteMode value) {
    return switch (value) {
      case REPLACE -> FileTransferProto.WriteMode.WRITE_MODE_REPLACE;
      case APPEND -> FileTransferProto.WriteMode.WRITE_MODE_APPEND;
    };
  }

  private static JobFileService.WriteMode decodeWriteMode(FileTransferProto.WriteMode value) {
    return switch (value) {
      case WRITE_MODE_REPLACE -> JobFileService.WriteMode.REPLACE;
      case WRITE_MODE_APPEND -> JobFileService.WriteMode.APPEND;
      case WRITE_MODE_UNSPECIFIED, UNRECOGNIZED -> throw new UnknownTypeException();
    };
  }
}
