#include "core/io/error.h"
#include "core/io/text.h"
#include "core/vision/learning/conditions.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

namespace kestrel::vision {

namespace {

using detector::Term;

constexpr std::size_t longestText = 500;
constexpr int deepestNesting = 32;

enum class Precedence : std::uint8_t { Or, And, Not, Comparison, Sum, Product, Sign };

struct Operator {
    std::string_view spelling;
    Precedence precedence;
    Term::Kind kind;
    bool negated = false;
};

constexpr auto operators = std::to_array<Operator>({
    {"or", Precedence::Or, Term::Or},
    {"and", Precedence::And, Term::And},
    {"<", Precedence::Comparison, Term::Less},
    {"<=", Precedence::Comparison, Term::AtMost},
    {">", Precedence::Comparison, Term::Greater},
    {">=", Precedence::Comparison, Term::AtLeast},
    {"==", Precedence::Comparison, Term::Equal},
    {"!=", Precedence::Comparison, Term::Equal, true},
    {"+", Precedence::Sum, Term::Add},
    {"-", Precedence::Sum, Term::Subtract},
    {"*", Precedence::Product, Term::Multiply},
    {"/", Precedence::Product, Term::Divide},
});

constexpr std::string_view spaces = " \t\r\n";

bool isNumeric(char letter) {
    return (letter >= '0' && letter <= '9') || letter == '.';
}

/// Bytes beyond ASCII count as letters, so that a message never shows half a character.
bool isLetter(char letter) {
    return (letter >= 'a' && letter <= 'z') || letter == '_' || static_cast<unsigned char>(letter) >= 0x80;
}

/// Precedence climbing, which writes the terms in postfix order as it goes.
class Parser {
public:
    explicit Parser(const std::string& text) : text_(text), lower_(lowerCase(text)) { advance(); }

    NamedCondition parse() {
        expression(Precedence::Or);
        if (!token_.empty()) {
            expected("an operator");
        }
        const bool logical = terms_.back().kind >= Term::Less;
        return {split(text_, spaces) | std::views::join_with(' ') | std::ranges::to<std::string>(), terms_, logical};
    }

private:
    [[noreturn]] void fail(const std::string& cause) const {
        throw InputError(std::format("the condition '{}', column {}: {}", text_, start_ + 1, cause));
    }

    [[noreturn]] void expected(std::string_view what) const {
        fail(std::format("expected {}, found {}", what, token_.empty() ? "the end" : std::format("'{}'", token_)));
    }

    void advance() {
        start_ = std::min(lower_.find_first_not_of(spaces, start_ + token_.size()), lower_.size());
        const std::string_view rest = std::string_view(lower_).substr(start_);
        std::size_t length = 0;
        while (length < rest.size() && (isLetter(rest[length]) || isNumeric(rest[length]) ||
                                        (length > 0 && isNumeric(rest[0]) && rest[length - 1] == 'e' &&
                                         (rest[length] == '-' || rest[length] == '+')))) {
            ++length;
        }
        if (length == 0) {
            length = rest.size() > 1 && rest[1] == '=' && std::string_view("<>=!").contains(rest[0]) ? 2 : 1;
        }
        token_ = rest.substr(0, length);
    }

    bool take(std::string_view token) {
        const bool found = token_ == token;
        if (found) {
            advance();
        }
        return found;
    }

    void require(std::string_view token) {
        if (!take(token)) {
            expected(std::format("'{}'", token));
        }
    }

    void write(Term::Kind kind, float value = 0) {
        if (terms_.size() == detector::longestCondition) {
            fail(std::format("it takes more than {} steps; split it in two", detector::longestCondition));
        }
        terms_.push_back({kind, value});
    }

    void writeNot() {
        write(Term::Number, 0);
        write(Term::Equal);
    }

    /// An operand, and what follows while its operators bind at least as tightly as `least`.
    void expression(Precedence least) {
        if (++depth_ > deepestNesting) {
            fail(std::format("it is nested more than {} deep", deepestNesting));
        }
        operand(least);
        for (bool compared = false;;) {
            const auto found = std::ranges::find(operators, token_, &Operator::spelling);
            if (found == operators.end() || found->precedence < least) {
                break;
            }
            if (found->precedence == Precedence::Comparison && std::exchange(compared, true)) {
                fail("comparisons do not chain; join them with 'and'");
            }
            advance();
            expression(static_cast<Precedence>(std::to_underlying(found->precedence) + 1));
            write(found->kind);
            if (found->negated) {
                writeNot();
            }
        }
        --depth_;
    }

    void operand(Precedence least) {
        if (least <= Precedence::Not && take("not")) {
            expression(Precedence::Not);
            writeNot();
        } else if (take("-")) {
            write(Term::Number, 0);
            expression(Precedence::Sign);
            write(Term::Subtract);
        } else if (take("(")) {
            expression(Precedence::Or);
            require(")");
        } else if (take("abs")) {
            absolute();
        } else if (take("min")) {
            extreme(Term::Min);
        } else if (take("max")) {
            extreme(Term::Max);
        } else if (!token_.empty() && isNumeric(token_[0])) {
            number();
        } else if (!token_.empty() && isLetter(token_[0]) && token_ != "and" && token_ != "or" && token_ != "not") {
            descriptor();
        } else {
            expected("a number, a name or '('");
        }
    }

    /// As max(a, 0 − a).
    void absolute() {
        require("(");
        const std::size_t first = terms_.size();
        expression(Precedence::Or);
        const std::size_t last = terms_.size();
        write(Term::Number, 0);
        for (std::size_t index = first; index < last; ++index) {
            write(terms_[index].kind, terms_[index].value);
        }
        write(Term::Subtract);
        write(Term::Max);
        require(")");
    }

    void extreme(Term::Kind kind) {
        require("(");
        expression(Precedence::Or);
        require(",");
        do {
            expression(Precedence::Or);
            write(kind);
        } while (take(","));
        require(")");
    }

    void number() {
        const std::optional<float> value = parseNumber<float>(token_);
        if (!value) {
            fail(std::format("'{}' is not a number, or is out of range", token_));
        }
        write(Term::Number, *value);
        advance();
    }

    void descriptor() {
        std::vector<std::string> names = descriptorNames();
        const auto found = std::ranges::find(names, token_);
        if (found == names.end()) {
            names.insert(names.end(), {"abs", "min", "max"});
            fail(std::format("there is no descriptor '{}'; the nearest name is '{}'", token_, nearest(token_, names)));
        }
        write(Term::Descriptor, static_cast<float>(found - names.begin()));
        advance();
    }

    std::string text_;
    std::string lower_;
    /// A part of `lower_` that begins at `start_`; empty at the end.
    std::string_view token_;
    std::size_t start_ = 0;
    int depth_ = 0;
    detector::Condition terms_;
};

} // namespace

NamedCondition parseCondition(const std::string& text) {
    if (text.size() > longestText) {
        throw InputError(std::format("the condition '{:.40}…' is longer than {} characters", text, longestText));
    }
    return Parser(text).parse();
}

} // namespace kestrel::vision
