package kuntur.execute.url;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import kuntur.classad.Bytes;
import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import kuntur.classad.FileNames;
import kuntur.classad.attributes.ProtocolAttributes;
import kuntur.classad.format.AdReader;
import kuntur.config.syntax.DelimitedLists;
import kuntur.os.Directory;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.ProcessExit;
import kuntur.os.SubprocessRunner;
import kuntur.pool.LenientUrls;

/** A program that implements HTCondor's multi-file transfer protocol. */
public record FileTransferPlugin(Path program, SubprocessRunner subprocessRunner) {
  private static final long MAX_RESULT_FILE_BYTES = 64 << 20;

  /** Returns the URL schemes that the plugin reports as supported. */
  public List<String> querySupportedSchemes() throws IOException {
    SubprocessRunner.Outcome outcome =
        subprocessRunner.run(List.of(program.toString(), "-classad"));
    if (outcome.exit().isSuccess()) {
      for (ClassAd ad :
          new AdReader(
                  new ByteArrayInputStream(Bytes.encode(outcome.stdout())),
                  program.toString(),
                  null)
              .readAll()) {
        if (ad.getBoolean(ProtocolAttributes.MULTIPLE_FILE_SUPPORT, false)) {
          return DelimitedLists.split(
              ad.getString(ProtocolAttributes.SUPPORTED_METHODS, "").toLowerCase(Locale.ROOT));
        }
      }
    }
    throw new IOException(
        "with -classad it must print MultipleFileSupport = true, but it " + outcome.describe());
  }

  void transferFiles(List<UrlTransferRequest> transferRequests, boolean isUpload)
      throws IOException {
    Path requestFile = subprocessRunner.workingDirectory().resolve(".kuntur-plugin.in");
    Path resultFile = subprocessRunner.workingDirectory().resolve(".kuntur-plugin.out");
    List<String> command =
        new ArrayList<>(
            List.of(
                program.toString(),
                "-infile",
                requestFile.toString(),
                "-outfile",
                resultFile.toString()));
    if (isUpload) {
      command.add("-upload");
    }
    StringBuilder requests = new StringBuilder();
    for (UrlTransferRequest transferRequest : transferRequests) {
      ClassAd request =
          ClassAd.EMPTY
              .with(ProtocolAttributes.LOCAL_FILE_NAME, FileNames.toString(transferRequest.file()))
              .with(ProtocolAttributes.URL, transferRequest.url());
      requests.append(new Expr.AdExpr(request).toExactSyntax()).append('\n');
    }
    try {
      Files.deleteIfExists(resultFile);
      Files.deleteIfExists(requestFile);
      OpenFile.writeFile(requestFile, requests.toString());
      // The protocol promises that the result file exists.
      Files.createFile(resultFile);
      verifyResults(
          transferRequests, subprocessRunner.run(command), readResults(resultFile), isUpload);
    } finally {
      Files.deleteIfExists(requestFile);
      Files.deleteIfExists(resultFile);
    }
  }

  private static List<ClassAd> readResults(Path resultFile) {
    try (OpenFile file = OpenFile.openForReading(resultFile)) {
      return file.readSize() <= MAX_RESULT_FILE_BYTES
          ? new AdReader(Channels.newInputStream(file), resultFile.toString(), null).readAll()
          : List.of();
    } catch (IOException _) {
      // The parser would quote the text, which may hold a URL's secrets.
      return List.of();
    }
  }

  /**
   * Success requires a zero exit code, a successful result for each file, and that downloaded files
   * exist.
   */
  private void verifyResults(
      List<UrlTransferRequest> transferRequests,
      SubprocessRunner.Outcome outcome,
      List<ClassAd> results,
      boolean isUpload)
      throws OsException {
    String plugin = "the plugin " + program.getFileName() + " ";
    // Jobs' policies find it in HoldReasonSubCode, in the form that wait() gives.
    ProcessExit exit = outcome.exit();
    int subcode =
        exit.isSuccess()
            ? OsException.EPROTO
            : exit.isSignaled() ? exit.codeOrSignal() : exit.codeOrSignal() << Byte.SIZE;
    for (ClassAd result : results) {
      if (!result.getBoolean(ProtocolAttributes.TRANSFER_SUCCESS, false)) {
        String url = result.getString(ProtocolAttributes.TRANSFER_URL, "");
        UrlTransferRequest failed =
            transferRequests.stream()
                .filter(transferRequest -> transferRequest.url().equals(url))
                .findFirst()
                .orElse(transferRequests.getFirst());
        throw failed.createPluginFailure(
            subcode,
            redact(
                plugin
                    + "failed: "
                    + result.getString(ProtocolAttributes.TRANSFER_ERROR, outcome.describe()),
                transferRequests));
      }
    }
    if (!outcome.exit().isSuccess()) {
      SubprocessRunner.Outcome redacted =
          new SubprocessRunner.Outcome(
              outcome.exit(),
              redact(outcome.stdout(), transferRequests),
              redact(outcome.stderr(), transferRequests));
      throw transferRequests.getFirst().createPluginFailure(subcode, plugin + redacted.describe());
    } else if (results.size() < transferRequests.size()) {
      throw transferRequests
          .get(results.size())
          .createPluginFailure(subcode, plugin + "wrote no readable result for it");
    }
    for (UrlTransferRequest transferRequest : transferRequests) {
      if (!isUpload
          && Directory.CURRENT.findStatus(FileNames.toString(transferRequest.file())).isEmpty()) {
        throw transferRequest.createFailure(
            OsException.ENOENT, plugin + "reported success but made no file");
      }
    }
  }

  private static String redact(String text, List<UrlTransferRequest> transferRequests) {
    String redacted = text;
    for (UrlTransferRequest transferRequest : transferRequests) {
      redacted = LenientUrls.redact(redacted, transferRequest.url());
    }
    return redacted;
  }
}
