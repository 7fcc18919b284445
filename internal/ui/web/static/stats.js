// A player's history is not for everyone, so the page asks for it again with what this tab remembers.
import { credentials } from './memory.js';

const request = new XMLHttpRequest(); // Unlike fetch, it parses a document, which the policy lets no script do from a string.
request.open('POST', '/stats');
request.responseType = 'document';
request.onload = () => document.querySelector('main')?.replaceWith(request.response.querySelector('main') ?? request.response.body.textContent);
request.send(JSON.stringify(credentials()));
