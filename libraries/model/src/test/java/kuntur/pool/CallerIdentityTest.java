package kuntur.pool;

import static org.assertj.core.api.Assertions.assertThat;

import kuntur.classad.ClassAd;
import kuntur.classad.Expr;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CallerIdentityTest {
  private static final ClassAd CLUSTER = ClassAd.parse("[Owner = \"ann\"; Name = \"x\"]");
  private static final CallerIdentity OTHER_USER = new CallerIdentity("bob", false);

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"https://ann:s3cret@host/x\"",
        "\"https://s3cret@host/x\"",
        "\"https://ann:a@s3cret@host/x\"",
        "\"https://ann:s3cret/s3cret@host/x\"",
        "\"https://ann:s3cret?s3cret@host/x\"",
        "\"https://host?user=ann@example.org&signature=s3cret\"",
        "\"a,https://host/my file?signature=s3cret,b\"",
        "\"https://host/x?name=my file&signature=s3cret\"",
        "\"out = s3://bucket/x?a=1;b=s3cret; err = osdf+https://host/y?authz=s3cret\"",
        "\"docker://ann:s3cret@registry/image@sha256:00\"",
        "{\"plain\", {\"https://host/x?s3cret\"}}",
        "[Inner = \"https://ann:s3cret@host\"; Joined = strcat(\"https://h/\", \"?s3cret\")]",
        "strcat(\"https://host/\", Name, \"?signature=\", \"s3cret\")",
        "TARGET.Site == \"https://ann:s3cret@host\""
      })
  void urlSecretsAreVisibleOnlyToTheOwnerAndAdministrators(String expression) {
    Expr value = Expr.parse(expression);
    ClassAd ownAttribute = ClassAd.builder().parent(CLUSTER).set("Any", value).build();
    ClassAd inherited = ClassAd.builder().parent(CLUSTER.with("Any", value)).build();
    for (ClassAd job : new ClassAd[] {ownAttribute, inherited}) {
      assertThat(OTHER_USER.redactJob(job).toString()).contains("Any").doesNotContain("s3cret");
      assertThat(new CallerIdentity("ann", false).redactJob(job)).isSameAs(job);
      assertThat(new CallerIdentity("root", true).redactJob(job)).isSameAs(job);
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "\"https://host:8443/a@b,docker://ubuntu:24.04@sha256:00\"",
        "\"ann@example.org asked why?not\"",
        "Site =?= \"https://host\" && (Name =?= \"x\" ? true : false)"
      })
  void attributesWithoutSecretsAreUnchanged(String expression) {
    ClassAd job = CLUSTER.with("Any", Expr.parse(expression));
    assertThat(OTHER_USER.redactJob(job)).isSameAs(job);
  }

  @Test
  void redactionKeepsTheRestOfAMessageAndIsIdempotent() {
    assertThat(LenientUrls.redact("cannot fetch https://ann:pw@host/x?sig=1 (HTTP 403)"))
        .isEqualTo("cannot fetch https://host/x?... (HTTP 403)");
    assertThat(LenientUrls.containsSecret("https://host/x?...: HTTP 403")).isFalse();
  }
}
