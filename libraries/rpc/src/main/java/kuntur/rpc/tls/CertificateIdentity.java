package kuntur.rpc.tls;

import static java.util.Objects.requireNonNullElse;

import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.Pattern;

/**
 * The identity in a certificate.
 *
 * @param machine the name of its execute role, or empty if it may not run one
 * @param queue the name of its queue, or empty if it may not run one
 */
public record CertificateIdentity(String serial, boolean isManager, String machine, String queue) {
  private static final Pattern PATTERN = Pattern.compile("kuntur:(manager|member)/([^/]*)/([^/]*)");

  static CertificateIdentity of(X509Certificate certificate) throws CertificateException {
    for (List<?> name :
        requireNonNullElse(certificate.getSubjectAlternativeNames(), List.<List<?>>of())) {
      var matcher = PATTERN.matcher(String.valueOf(name.getLast()));
      if (matcher.matches()) {
        return new CertificateIdentity(
            certificate.getSerialNumber().toString(16),
            matcher.group(1).equals("manager"),
            matcher.group(2),
            matcher.group(3));
      }
    }
    throw new CertificateException(
        "the certificate has no Kuntur identity in its subject alternative names");
  }

  String toUri() {
    return "kuntur:" + (isManager ? "manager" : "member") + "/" + machine + "/" + queue;
  }

  public String getName() {
    return isManager ? "the manager" : machine.isEmpty() ? queue : machine;
  }

  // The manager's machine could sign any name for itself, so its certificate lists none.

  public boolean mayBeMachine(String name) {
    return isManager || (!name.isEmpty() && machine.equals(name));
  }

  public boolean mayBeQueue(String name) {
    return isManager || (!name.isEmpty() && queue.equals(name));
  }

  public boolean hasName(String name) {
    return !name.isEmpty() && (machine.equalsIgnoreCase(name) || queue.equalsIgnoreCase(name));
  }
}
