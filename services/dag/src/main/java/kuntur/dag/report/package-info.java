/**
 * The report files that DAGMan writes. Other programs parse them, so their fixed text matches
 * HTCondor's. All are written on the workflow's thread.
 */
@NullMarked
package kuntur.dag.report;

import org.jspecify.annotations.NullMarked;
