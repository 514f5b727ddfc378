document.title = 'Tidemark API';
document.querySelectorAll('link[rel=icon]').forEach((icon) => icon.remove());
document.head.insertAdjacentHTML('beforeend', `
  <meta name="viewport" content="width=device-width, initial-scale=1">
  <link rel="icon" href="../assets/mark.svg">
  <link rel="stylesheet" href="../assets/swagger.css">`);

// Swagger UI takes NDJSON for one broken JSON document, and colours every row, which freezes the page.
function rowsPlugin({ React }) {
  const SHOWN_CHARACTERS = 20000;
  const element = React.createElement;

  function Rows({ content, contentType, url, headers }) {
    const [address, setAddress] = React.useState();
    React.useEffect(() => {
      // The browser drops the byte order mark when it decodes an answer, and Excel needs it.
      const mark = /[?&]format=excel(&|$)/i.test(url) ? '\uFEFF' : '';
      const file = URL.createObjectURL(new Blob([mark, content], { type: contentType }));
      setAddress(file);
      return () => URL.revokeObjectURL(file);
    }, [content, contentType, url]);

    const name = /filename="(.+)"/.exec(headers['content-disposition'])?.[1]
      ?? `${headers['tidemark-run'] ? `run-${headers['tidemark-run']}` : 'rows'}.ndjson`;
    const cut = content.length > SHOWN_CHARACTERS;
    const end = cut ? content.lastIndexOf('\n', SHOWN_CHARACTERS) + 1 || SHOWN_CHARACTERS : content.length;
    return element('div', { className: 'rows' },
      element('h5', null, cut ? 'The first rows; the download has all' : 'Response body'),
      element('pre', null, content.slice(0, end)),
      element('a', { className: 'btn', href: address, download: name }, `Download ${name}`));
  }

  return {
    wrapComponents: {
      responseBody: (Body) => (props) =>
        element(/ndjson|text\/csv/.test(props.contentType) && typeof props.content === 'string' ? Rows : Body, props),
    },
  };
}

