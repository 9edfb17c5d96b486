// CodeMirror behind one small class. It shows what it is given, and decides nothing about kernels.
import { defaultKeymap, history, historyKeymap, indentWithTab } from "@codemirror/commands";
import {
  bracketMatching,
  HighlightStyle,
  StreamLanguage,
  syntaxHighlighting,
} from "@codemirror/language";
import { clike } from "@codemirror/legacy-modes/mode/clike";
import { setDiagnostics } from "@codemirror/lint";
import {
  Annotation,
  Compartment,
  type Extension,
  RangeSet,
  StateEffect,
  StateField,
  type Transaction,
} from "@codemirror/state";
import {
  Decoration,
  EditorView,
  GutterMarker,
  gutter,
  hoverTooltip,
  keymap,
  lineNumberMarkers,
  lineNumbers,
  type Tooltip,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";

type Range = { from: number; to: number };
type Step = { statement: Range | null; part: Range | null; hovers: [string, string][] };
type LineCost = { line: number; share: number; count: string; title: string };
type Problem = { range: Range; severity: "error" | "warning" | "info"; message: string };
type Run = { problems: Problem[]; costs: LineCost[] };

const words = (list: string): Record<string, boolean> =>
  Object.fromEntries(list.split(" ").map((word) => [word, true]));

const wgsl = StreamLanguage.define(
  clike({
    name: "wgsl",
    keywords: words(
      "alias break case const const_assert continue continuing default diagnostic else enable fn for if let loop override requires return struct switch var while",
    ),
    types: (word: string): boolean =>
      /^(bool|[iuf]32|f16|array|atomic|ptr|vec[234][iufh]?|mat[234]x[234][fh]?)$/.test(word),
    atoms: words("true false"),
    number: /^(0x[\da-f.]+(p[-+]?\d+)?|(\d+\.?\d*|\.\d+)(e[-+]?\d+)?)[iufh]?/i,
    indentStatements: false,
    hooks: {
      "@": (stream: { eatWhile(pattern: RegExp): boolean }): string =>
        stream.eatWhile(/\w/) ? "meta" : "operator",
    },
  }),
);

const cFamily = StreamLanguage.define(
  clike({
    name: "c",
    keywords: words(
      "__constant __constant__ __device__ __global __global__ __host__ __kernel __local __private __restrict__ __shared__ auto break case cfor cif class const constant constexpr continue cwhile default do else enum export extern for foreach foreach_active foreach_tiled foreach_unique global goto if inline kernel launch local namespace operator restrict return sizeof static static_assert struct switch sync task template tile_static typedef typename uniform union using varying volatile while",
    ),
    types: (word: string): boolean =>
      /^(void|bool|unsigned|signed|size_t|dim3|array_view|u?(char|short|int|long)\d*(_t)?|(float|double)\d*)$/.test(
        word,
      ),
    atoms: words(
      "true false threadIdx blockIdx blockDim gridDim warpSize programIndex programCount",
    ),
    number: /^(0x[\da-f.]+(p[-+]?\d+)?|(\d+(\.(?!\.\.))?\d*|\.\d+)(e[-+]?\d+)?)[ulfd]*/i,
    indentStatements: false,
    hooks: {
      "#": (stream: { eatWhile(pattern: RegExp): boolean }): string =>
        stream.eatWhile(/\w/) ? "meta" : "operator",
    },
  }),
);

const colours = HighlightStyle.define([
  { tag: tags.keyword, color: "var(--keyword)" },
  { tag: [tags.number, tags.atom], color: "var(--number)" },
  { tag: [tags.typeName, tags.meta], color: "var(--type)" },
  { tag: tags.comment, color: "var(--muted)" },
]);

class CostMarker extends GutterMarker {
  constructor(readonly cost: LineCost) {
    super();
  }

  override toDOM(): HTMLElement {
    const meter = document.createElement("span");
    meter.className = this.cost.count ? "meter counted" : "meter";
    meter.title = this.cost.title;
    meter.textContent = this.cost.count;
    meter.style.setProperty("--share", `${this.cost.share * 100}%`);
    return meter;
  }
}

const breakpoint = new (class extends GutterMarker {
  override elementClass = "breakpoint";
})();

/** Ranges that move with the text until they are replaced. */
function ranges<T extends Decoration | GutterMarker>(
  provide: (field: StateField<RangeSet<T>>) => Extension,
) {
  const replace = StateEffect.define<RangeSet<T>>();
  const update = (set: RangeSet<T>, change: Transaction): RangeSet<T> =>
    change.effects.find((effect) => effect.is(replace))?.value ?? set.map(change.changes);
  return {
    replace,
    field: StateField.define<RangeSet<T>>({ create: () => RangeSet.empty, update, provide }),
  };
}

const marks = ranges<Decoration>((field) => EditorView.decorations.from(field));
const costs = ranges<GutterMarker>((field) =>
  gutter({ class: "costs", markers: (view) => view.state.field(field) }),
);
const breakpoints = ranges<GutterMarker>((field) => lineNumberMarkers.from(field));
const [language, undoHistory] = [new Compartment(), new Compartment()];
const fromPage = Annotation.define<boolean>();

function toggleBreakpoint(view: EditorView, lineStart: number): boolean {
  const old = view.state.field(breakpoints.field);
  const without = old.update({ filter: (from) => from !== lineStart });
  view.dispatch({
    effects: breakpoints.replace.of(
      without.size < old.size ? without : old.update({ add: [breakpoint.range(lineStart)] }),
    ),
  });
  return true;
}

export class Editor {
  private readonly view: EditorView;
  private hovers = new Map<string, string>();
  private page = "";
  private markedFrom: number | undefined;
  /** Until the cursor moves, the editor may scroll from the end of a paste to the step. */
  private isJustPasted = false;

  constructor(
    parent: HTMLElement,
    onText: (text: string, isPasted: boolean) => void,
    onCursor: (line: number) => void,
    onBreakpoints: (lines: Uint32Array) => void,
  ) {
    const listener = EditorView.updateListener.of((update) => {
      const { doc, selection } = update.state;
      if (update.selectionSet) this.isJustPasted = false;
      if (update.docChanged && !update.transactions.some((change) => change.annotation(fromPage))) {
        let inserted = 0;
        update.changes.iterChangedRanges((_from, _to, from, to) => {
          inserted += to - from;
        });
        const isPasted = inserted > doc.length / 2;
        this.isJustPasted = isPasted;
        onText(doc.toString(), isPasted);
      }
      if (update.selectionSet) onCursor(doc.lineAt(selection.main.head).number);
      if (
        update.docChanged ||
        update.state.field(breakpoints.field) !== update.startState.field(breakpoints.field)
      ) {
        const lines: number[] = [];
        update.state
          .field(breakpoints.field)
          .between(0, doc.length, (from) => void lines.push(doc.lineAt(from).number));
        onBreakpoints(Uint32Array.from(lines));
      }
    });
    const breakAtCursor = {
      key: "F9",
      run: (view: EditorView): boolean =>
        toggleBreakpoint(view, view.state.doc.lineAt(view.state.selection.main.head).from),
    };
    this.view = new EditorView({
      parent,
      extensions: [
        lineNumbers({
          domEventHandlers: { mousedown: (view, line) => toggleBreakpoint(view, line.from) },
        }),
        [marks.field, costs.field, breakpoints.field],
        [
          undoHistory.of(history()),
          bracketMatching(),
          language.of(wgsl),
          syntaxHighlighting(colours),
          EditorView.lineWrapping,
        ],
        keymap.of([breakAtCursor, ...defaultKeymap, ...historyKeymap, indentWithTab]),
        hoverTooltip((_, position) => this.hover(position)),
        EditorView.contentAttributes.of({ "aria-label": "Kernel source", tabindex: "0" }),
        // The page opens dropped files itself.
        EditorView.domEventHandlers({ drop: (event) => Boolean(event.dataTransfer?.files.length) }),
        listener,
      ],
    });
  }

  setText(text: string, isWgsl: boolean, page: string): void {
    const { doc } = this.view.state;
    const effects = language.reconfigure(isWgsl ? wgsl : cFamily);
    const changes = text === doc.toString() ? [] : { from: 0, to: doc.length, insert: text };
    this.view.dispatch({ changes, effects, annotations: fromPage.of(true) });
    // Undo must not bring another page's kernel into this one's draft.
    if (page !== this.page) {
      for (const extension of [[], history()])
        this.view.dispatch({ effects: undoHistory.reconfigure(extension) });
      this.view.scrollDOM.scrollTop = 0;
    }
    this.page = page;
  }

  showStep({ statement, part, hovers }: Step): void {
    const mark = (range: Range | null, name: string) =>
      (range ? [this.clamp(range)] : [])
        .filter(({ from, to }) => from < to)
        .map(({ from, to }) => Decoration.mark({ class: name }).range(from, to));
    const from = statement ? this.clamp(statement).from : undefined;
    const line =
      from === undefined
        ? []
        : [Decoration.line({ class: "current-line" }).range(this.view.state.doc.lineAt(from).from)];
    this.view.dispatch({
      effects: marks.replace.of(
        Decoration.set(
          [...line, ...mark(statement, "current-statement"), ...mark(part, "current-part")],
          true,
        ),
      ),
    });
    const mayScroll = this.isJustPasted || (from !== this.markedFrom && !this.view.hasFocus);
    if (from !== undefined && mayScroll) this.reveal(from);
    [this.markedFrom, this.hovers] = [from, new Map(hovers)];
  }

  showRun(run: Run): void {
    const { doc } = this.view.state;
    const meters = run.costs
      .filter(({ line }) => line <= doc.lines)
      .map((cost) => new CostMarker(cost).range(doc.line(cost.line).from));
    const diagnostics = run.problems.map(({ range, severity, message }) => ({
      ...this.clamp(range),
      severity,
      message,
    }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics), {
      effects: costs.replace.of(RangeSet.of(meters, true)),
    });
  }

  /** Scrolls the editor alone; CodeMirror's own way would move the page too. */
  private reveal(position: number): void {
    const [scroller, { top, bottom }] = [this.view.scrollDOM, this.view.lineBlockAt(position)];
    if (top < scroller.scrollTop || bottom + 16 > scroller.scrollTop + scroller.clientHeight)
      scroller.scrollTop = top - scroller.clientHeight / 2;
  }

  private clamp({ from, to }: Range): Range {
    const { length } = this.view.state.doc;
    return { from: Math.min(from, length), to: Math.min(to, length) };
  }

  private hover(position: number): Tooltip | null {
    const word = this.view.state.wordAt(position);
    const name = word ? this.view.state.sliceDoc(word.from, word.to) : "";
    const value = this.hovers.get(name);
    if (!word || !value) return null;
    const dom = Object.assign(document.createElement("div"), {
      className: "hovered-value",
      textContent: `${name} = ${value}`,
    });
    return { pos: word.from, end: word.to, above: true, create: () => ({ dom }) };
  }
}
