package kuntur.integration;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.microsoft.playwright.BrowserType;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Mouse;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import com.microsoft.playwright.options.AriaRole;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/** The web page, in a real Chromium, which {@code -Dkuntur.browser=PROGRAM} names. */
@Execution(ExecutionMode.SAME_THREAD)
class WebPageTest extends AbstractPoolTest {
  private static final String BROWSER = System.getProperty("kuntur.browser", "");
  private static final String MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";
  private static final int TIMEOUT_MILLIS = 60_000;

  private final List<String> browserErrors = new ArrayList<>();
  private Playwright playwright;
  private Page page;
  private int removeRequestCount;

  @BeforeAll
  static void requireBrowser() {
    if (BROWSER.isEmpty()) {
      System.out.println(
          "Skipping the tests of the web page. To run them, install Chromium and add -Dkuntur.browser=chromium");
    }
    assumeTrue(!BROWSER.isEmpty(), "no browser was named");
  }

  @BeforeEach
  void openPage() throws IOException {
    pool.start("");
    URI link = URI.create(pool.runSuccessfully("kuntur", "web").strip());
    Path program =
        Stream.of(System.getenv("PATH").split(":"))
            .map(directory -> Path.of(directory).resolve(BROWSER))
            .filter(Files::isExecutable)
            .findFirst()
            .orElseThrow(() -> new AssertionError(BROWSER + " is not on the PATH"));
    playwright =
        Playwright.create(
            new Playwright.CreateOptions().setEnv(Map.of("PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
    PlaywrightAssertions.setDefaultAssertionTimeout(TIMEOUT_MILLIS);
    page =
        playwright
            .chromium()
            .launch(
                new BrowserType.LaunchOptions()
                    .setExecutablePath(program)
                    .setArgs(List.of("--disable-gpu", "--disable-quic")))
            .newPage();
    page.onPageError(browserErrors::add);
    page.onConsoleMessage(message -> {
      if (message.text().contains("Content Security Policy")) {
        browserErrors.add(message.text());
      }
    });
    page.onRequest(request -> {
      removeRequestCount += request.url().endsWith("/remove") ? 1 : 0;
      if (!request.url().startsWith(link.resolve("/").toString())) {
        browserErrors.add("it loaded " + request.url());
      }
    });
    page.navigate(link.toString());
  }

  @AfterEach
  void closeBrowser() {
    playwright.close();
    Assertions.assertThat(browserErrors).isEmpty();
  }

  private Locator findByRole(AriaRole role, String name) {
    return page.getByRole(role, new Page.GetByRoleOptions().setName(name).setExact(true));
  }

  /** Everything is done by keyboard. */
  private void pressEnterOn(AriaRole role, String name) {
    findByRole(role, name).first().press("Enter");
  }

  private void submitJob(String description) {
    pressEnterOn(AriaRole.LINK, "Submit");
    page.getByLabel("Submit description").fill(description);
    page.getByLabel("Directory").fill(pool.workDirectory.toString());
    pressEnterOn(AriaRole.BUTTON, "Submit");
  }

  @Test
  void aJobIsSubmittedExplainedEditedWatchedHeldAndRemoved() {
    assertThat(page.getByText("Nobody has jobs in the queue")).isVisible();
    Assertions.assertThat(page.url()).doesNotContain("token");
    submitJob("executable = missing.sh\nqueue");
    assertThat(page.locator(".failure")).containsText("missing.sh");

    pool.writeScript("talk.sh", "echo first; await go; echo second; await never");
    submitJob("executable = talk.sh\noutput = out\nrequest_memory = 1TB\nqueue");
    assertThat(page.locator(".clauses li[data-state=fails]").first())
        .containsText("TARGET.Memory >= RequestMemory");
    String job = pool.runSuccessfully("condor_q", "-af", "ClusterId").strip() + ".0";

    pressEnterOn(AriaRole.BUTTON, "Edit job " + job);
    page.keyboard().type("RequestMemory");
    page.keyboard().press("Tab");
    page.keyboard().type("128\n");
    assertThat(page.locator("pre")).hasText("first");
    pool.writeFile("go", "");
    assertThat(page.locator("pre")).hasText("first second");

    pressEnterOn(AriaRole.BUTTON, "Hold job " + job);
    assertThat(page.locator("h1")).containsText("held");
    Assertions.assertThat(pool.queryJobValues(job, "JobStatus")).isEqualTo("5");

    pressEnterOn(AriaRole.LINK, "Jobs");
    findByRole(AriaRole.SEARCHBOX, "Constraint").fill("JobStatus ==");
    pressEnterOn(AriaRole.BUTTON, "Filter");
    assertThat(page.locator(".failure")).containsText("not a ClassAd expression");
    findByRole(AriaRole.SEARCHBOX, "Constraint").fill("JobStatus == 5");
    pressEnterOn(AriaRole.BUTTON, "Filter");
    pressEnterOn(AriaRole.BUTTON, "Remove job " + job);
    pressEnterOn(AriaRole.BUTTON, "Remove");
    assertThat(page.getByText("No job matches")).isVisible();
    Assertions.assertThat(pool.queryJobValues(job, "JobStatus")).isEqualTo("3");
  }

  @Test
  void actionsApplyOnlyToTheJobsThatTheUserChose() {
    String idleJobs = "executable = /bin/true\nrequirements = false\nqueue ";
    pool.submitJob(idleJobs + 6);
    pressEnterOn(AriaRole.LINK, "Jobs");

    findByRole(AriaRole.BUTTON, "Hold job 1.1").focus();
    pool.runSuccessfully("condor_rm", "1.0");
    assertThat(findByRole(AriaRole.LINK, "1.0")).hasCount(0);
    page.keyboard().press("Enter");
    assertThat(findByRole(AriaRole.BUTTON, "Release job 1.1")).isVisible();

    // The second click of a double click arrives when Release has replaced Hold.
    findByRole(AriaRole.BUTTON, "Hold job 1.2").click();
    assertThat(findByRole(AriaRole.BUTTON, "Release job 1.2")).isVisible();
    page.mouse().down(new Mouse.DownOptions().setClickCount(2));
    page.mouse().up(new Mouse.UpOptions().setClickCount(2));

    Locator filter = findByRole(AriaRole.SEARCHBOX, "Constraint");
    filter.fill("1.3");
    filter.press("Enter");
    assertThat(page.locator("tbody tr")).hasCount(1);
    filter.fill("JobStatus == 1 && ProcId > 3");
    assertThat(page.getByText("Not applied yet")).isVisible();
    pressEnterOn(AriaRole.BUTTON, "Remove all jobs that match");
    assertThat(page.locator("dialog"))
        .containsText("Remove 2 jobs? Selected by JobStatus == 1 && ProcId > 3");
    pool.submitJob(idleJobs + 5);
    findByRole(AriaRole.BUTTON, "Remove").dblclick();
    assertThat(page.locator("#notification")).hasText("Removed 2 jobs.");
    Assertions.assertThat(
            pool.runSuccessfully("condor_q", "-constraint", "JobStatus != 3", "-af:j", "JobStatus"))
        .isEqualTo("1.1 5\n1.2 5\n1.3 1\n2.0 1\n2.1 1\n2.2 1\n2.3 1\n2.4 1\n");
    Assertions.assertThat(removeRequestCount).isOne();
  }

  @Test
  void theOutputTabDoesNotShowALaterJobsText() {
    for (String text : List.of("first", "later")) {
      pool.awaitJob(
          pool.submitJob("executable = /bin/echo\noutput = out\narguments = " + text + "\nqueue"),
          "JobStatus == 4");
    }
    page.navigate(URI.create(page.url()).resolve("/#/jobs/1.0").toString());
    assertThat(findByRole(AriaRole.REGION, "Output")).containsText("has been overwritten");
    assertThat(page.locator("pre")).hasCount(0);
  }

  @Test
  void markupIsEscaped() {
    pool.writeScript("talk.sh", "echo '" + MARKUP + "'; await never");
    String job =
        pool.submitJob(
            "executable = talk.sh\noutput = out\nbatch_name = %1$s\n+Note = \"%1$s\"\nqueue"
                .formatted(MARKUP));
    pressEnterOn(AriaRole.LINK, "Jobs");
    assertThat(findByRole(AriaRole.LINK, MARKUP)).isVisible();
    assertThat(page.locator("main img, main b")).hasCount(0);

    pressEnterOn(AriaRole.LINK, job);
    assertThat(page.locator("pre")).hasText(MARKUP);
    page.locator("summary").press("Enter");
    assertThat(findByRole(AriaRole.ROW, "Note \"" + MARKUP + "\"")).isVisible();
    assertThat(page.locator("main img, main b")).hasCount(0);
  }

  @Test
  void aWorkflowIsDrawnAndFollowed() {
    pool.writeScript("node.sh", "await go");
    pool.writeFile("node.sub", "executable = node.sh\nqueue");
    pool.writeFile("flow.dag", "JOB one node.sub\nJOB two node.sub\nPARENT one CHILD two\n");
    CommandResult.of(pool.createCommand("condor_submit_dag", "-batch-name", "flow", "flow.dag"))
        .assertSuccess();
    pressEnterOn(AriaRole.LINK, "Workflows");
    pressEnterOn(AriaRole.LINK, "flow");
    assertThat(page.locator("td .badge")).hasText(new String[] {"running", "waiting"});
    assertThat(page.locator("pool-chart canvas")).isVisible();
    pool.writeFile("go", "");
    assertThat(page.locator("td .badge")).hasText(new String[] {"done", "done"});
  }

  @Test
  void aMachineIsDrainedAndARevokedTokenIsReported() {
    assertThat(page.locator("pool-chart canvas")).hasCount(2);
    pressEnterOn(AriaRole.LINK, "Machines");
    page.locator("a.machine").press("Enter");
    assertThat(page.locator("main")).containsText("10 of 10");
    pressEnterOn(AriaRole.BUTTON, "Drain");
    page.getByLabel("Reason").press("Enter");
    assertThat(page.locator("h1")).containsText("draining");
    pool.awaitSlot("State == \"Drained\"");

    pool.runSuccessfully("kuntur", "web", "-revoke");
    assertThat(page.locator("#warning")).containsText("Run kuntur web");
  }
}
