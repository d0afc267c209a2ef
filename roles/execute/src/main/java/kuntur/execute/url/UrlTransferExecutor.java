package kuntur.execute.url;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import kuntur.classad.Bytes;
import kuntur.classad.FileNames;
import kuntur.os.Directory;
import kuntur.os.FileStatus;
import kuntur.os.OpenFile;
import kuntur.os.OsException;
import kuntur.os.PathParts;
import kuntur.os.SubprocessRunner;
import kuntur.pool.LenientUrls;
import kuntur.pool.filetransfer.DiskStager;
import kuntur.pool.filetransfer.FileReplacer;
import kuntur.pool.filetransfer.TreeWriter;
import kuntur.pool.filetransfer.WriteFence;

/**
 * Transfers one job's files to and from URLs.
 *
 * @param plugins programs by lower-case scheme. They take precedence over the built-in methods.
 */
public record UrlTransferExecutor(Map<String, Path> plugins, SubprocessRunner subprocessRunner) {
  public static final List<String> BUILT_IN_SCHEMES = List.of("file", "http", "https");

  /**
   * Returns when every file is complete. An exception's message is safe to use as a hold reason.
   */
  public void transferFiles(List<UrlTransferRequest> requests, boolean isUpload)
      throws IOException {
    Map<Path, List<UrlTransferRequest>> requestsByPlugin = new LinkedHashMap<>();
    for (UrlTransferRequest request : requests) {
      Path plugin = plugins.get(LenientUrls.getScheme(request.url()));
      if (plugin == null) {
        transferBuiltIn(request, isUpload);
      } else {
        requestsByPlugin.computeIfAbsent(plugin, _ -> new ArrayList<>()).add(request);
      }
    }
    for (Map.Entry<Path, List<UrlTransferRequest>> batch : requestsByPlugin.entrySet()) {
      new FileTransferPlugin(batch.getKey(), subprocessRunner)
          .transferFiles(batch.getValue(), isUpload);
    }
  }

  private void transferBuiltIn(UrlTransferRequest request, boolean isUpload) throws IOException {
    String scheme = LenientUrls.getScheme(request.url());
    subprocessRunner.throwIfCancelled(LenientUrls.redact(request.url()));
    if (!BUILT_IN_SCHEMES.contains(scheme)) {
      throw request.createFailure(
          OsException.EINVAL,
          "this machine has no plugin for " + scheme + ". Name one in transfer_plugins");
    }
    try {
      if (scheme.equals("file")) {
        String sandboxPath = FileNames.toString(request.file());
        String urlPath = parseFilePath(request);
        copyFile(isUpload ? sandboxPath : urlPath, isUpload ? urlPath : sandboxPath, isUpload);
      } else {
        new HttpTransfer(
                request, subprocessRunner, HttpTransfer.STALL_TIMEOUT, HttpTransfer.INITIAL_BACKOFF)
            .transferFile(isUpload);
      }
    } catch (IllegalArgumentException _) {
      throw request.createFailure(OsException.EINVAL, "this is not a valid URL");
    }
  }

  private static String parseFilePath(UrlTransferRequest request) throws OsException {
    URI uri = LenientUrls.parse(request.url());
    if (uri.getAuthority() != null && !uri.getAuthority().equals("localhost")) {
      throw request.createFailure(
          OsException.EINVAL, "a file URL needs three slashes, as in file:///data/a");
    }
    return Bytes.fromOctets(URLDecoder.decode(uri.getRawPath().replace("+", "%2B"), ISO_8859_1));
  }

  private static void copyFile(String source, String destination, boolean isUpload)
      throws IOException {
    try (OpenFile content = Directory.CURRENT.openForReading(source)) {
      FileStatus status = content.readStatus();
      int mode = status.getPermissions() | 0600;
      if (isUpload) {
        FileReplacer.replace(
            DiskStager.createUnfenced("/"),
            WriteFence.NONE,
            destination,
            mode,
            status.size(),
            content);
        return;
      }
      PathParts parts = PathParts.of(destination);
      try (Directory sandbox = Directory.open(parts.parent())) {
        new TreeWriter(sandbox, false).acceptFile(parts.name(), mode, status.size(), content);
      }
    }
  }
}
