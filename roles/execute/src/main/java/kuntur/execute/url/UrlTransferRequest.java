package kuntur.execute.url;

import java.nio.file.Path;
import kuntur.os.OsException;
import kuntur.pool.LenientUrls;

/** A file in a sandbox, and the URL that it comes from or goes to. */
public record UrlTransferRequest(String url, Path file) {
  /** Creates an exception whose message contains none of the URL's secrets. */
  OsException createFailure(int errno, String cause) {
    return new OsException(LenientUrls.redact(url), errno, LenientUrls.redact(cause, url));
  }

  /** Like {@link #createFailure}, for a hold subcode that is not an errno. */
  OsException createPluginFailure(int subcode, String cause) {
    return OsException.withSubcode(
        LenientUrls.redact(url), subcode, LenientUrls.redact(cause, url));
  }
}
